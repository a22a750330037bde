package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.UnspelledText;
import io.distributary.protocol.BadRecordException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a read found for one key. Its message lacks only the origin, which is added when it is sent.
 *
 * @param key the Kafka key; or, if it is not {@code spelled}, a description for people
 * @param message a JSON object; empty if there is nothing to send
 * @param fault why the row cannot be published. It quotes no content
 * @param spelled whether a message can name the key. If not, no copy has the row
 */
@SuppressWarnings("ArrayRecordComponent") // Passed on unchanged, and never compared.
public record EncodedRow(byte[] key, byte[] message, @Nullable String fault, boolean spelled) {
  private static final byte[] NO_MESSAGE = {};

  EncodedRow(byte[] key, byte[] message) {
    this(key, message, null, true);
  }

  /** For a key that has no row. */
  static EncodedRow gone(RowEncoder format, List<String> key) {
    if (key.stream().anyMatch(UnspelledText::is)) {
      return unspelled(key);
    }
    try {
      return format.delete(key);
    } catch (BadRecordException e) {
      return unspelled(key);
    }
  }

  public EncodedRow withheld(String why) {
    return new EncodedRow(key, NO_MESSAGE, why, spelled);
  }

  private static EncodedRow unspelled(List<String> key) {
    String shown = key.stream().map(UnspelledText::shown).collect(Collectors.joining(":"));
    return new EncodedRow(shown.getBytes(UTF_8), NO_MESSAGE, null, false);
  }
}
