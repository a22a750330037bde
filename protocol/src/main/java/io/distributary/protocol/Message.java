package io.distributary.protocol;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One message of the protocol.
 *
 * @param expiry null if the message gives none
 * @param jsonNulls the JSON columns whose null is JSON's own
 */
public record Message(
    @Nullable Origin origin,
    Location location,
    Action action,
    Entity entity,
    @Nullable Expiry expiry,
    Set<String> jsonNulls) {
  public static final int VERSION = 1;

  public Message(Location location, Action action, Entity entity) {
    this(null, location, action, entity, null, Set.of());
  }

  public Message withOrigin(Origin other) {
    return new Message(other, location, action, entity, expiry, jsonNulls);
  }
}
