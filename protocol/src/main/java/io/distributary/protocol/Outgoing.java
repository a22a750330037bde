package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A message that {@link Messages} built, as the key and value of a Kafka record. Immutable. */
public final class Outgoing {
  private final String key;
  private final Message message;
  private final @Nullable Object meta;

  Outgoing(String key, Message message, @Nullable Object meta) {
    this.key = key;
    this.message = message;
    this.meta = meta;
  }

  public Outgoing expiringAt(Instant when) {
    return with(new Expiry.At(when.toEpochMilli()), message.jsonNulls());
  }

  /** Counted from the Kafka record's timestamp. */
  public Outgoing expiringAfter(Duration ttl) {
    return with(new Expiry.After(ttl.toMillis()), message.jsonNulls());
  }

  /** Names the JSON columns whose null is JSON's own, not SQL's. */
  public Outgoing withJsonNulls(String... columns) {
    return with(message.expiry(), Set.of(columns));
  }

  /** Adds notes that sinks ignore. */
  public Outgoing withMeta(Object notes) {
    return new Outgoing(key, message, notes);
  }

  Outgoing with(@Nullable Expiry expiry, Set<String> jsonNulls) {
    return new Outgoing(
        key,
        new Message(
            null, message.location(), message.action(), message.entity(), expiry, jsonNulls),
        meta);
  }

  public byte[] key() {
    return key.getBytes(UTF_8);
  }

  /**
   * The message's JSON.
   *
   * @throws BadRecordException if a sink's decoder would refuse it
   */
  public byte[] value() {
    byte[] value = MessageEncoder.encode(message, meta);
    new MessageDecoder().decode(value);
    return value;
  }
}
