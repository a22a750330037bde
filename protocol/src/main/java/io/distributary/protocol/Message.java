package io.distributary.protocol;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One message of the protocol.
 *
 * @param expiry null if the message gives none
 * @param jsonNulls the JSON columns whose null is JSON's own
 * @param identity that of the dataset, which the source gives on each message that names no row. It
 *     travels in {@code meta}, the one field that every reader of version 1 lets through
 * @param withheld on a heartbeat, the id of a row that exists and that the source cannot publish.
 *     It travels in {@code meta} too
 */
public record Message(
    @Nullable Origin origin,
    Location location,
    Action action,
    Entity entity,
    @Nullable Expiry expiry,
    Set<String> jsonNulls,
    @Nullable String identity,
    @Nullable String withheld) {
  public static final int VERSION = 1;

  static final String IDENTITY = "identity";
  static final String WITHHELD = "withheld";
  static final String DEFINITION = "definition";
  static final String EXACT = "exact";

  public Message(
      @Nullable Origin origin,
      Location location,
      Action action,
      Entity entity,
      @Nullable Expiry expiry,
      Set<String> jsonNulls) {
    this(origin, location, action, entity, expiry, jsonNulls, null, null);
  }

  public Message(Location location, Action action, Entity entity) {
    this(null, location, action, entity, null, Set.of());
  }

  public Message withOrigin(Origin other) {
    return new Message(other, location, action, entity, expiry, jsonNulls, identity, withheld);
  }

  public Message withIdentity(String other) {
    return new Message(origin, location, action, entity, expiry, jsonNulls, other, withheld);
  }

  public Message withholding(String rowId) {
    return new Message(origin, location, action, entity, expiry, jsonNulls, identity, rowId);
  }
}
