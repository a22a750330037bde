package io.distributary.protocol;

import io.distributary.protocol.Location.StoreKind;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a message does. {@link Entity} says which entity goes with each. */
public enum Action {
  PUT(null),
  PATCH(null),
  DELETE(null),
  SCHEMA(null),
  INSERT(StoreKind.MYSQL),
  REPLACE(StoreKind.MYSQL),
  UPDATE(StoreKind.MYSQL),
  SQL(StoreKind.MYSQL),
  SET(StoreKind.REDIS),
  HSET(StoreKind.REDIS),
  HDEL(StoreKind.REDIS),
  SADD(StoreKind.REDIS),
  SREM(StoreKind.REDIS),
  ZADD(StoreKind.REDIS),
  ZREM(StoreKind.REDIS),
  EXPIRE(StoreKind.REDIS),
  SNAPSHOT_BEGIN(null),
  SNAPSHOT_END(null),
  HEARTBEAT(null);

  private final @Nullable StoreKind onlyFor;
  private final String text = name().toLowerCase(Locale.ROOT).replace('_', '.');

  Action(@Nullable StoreKind onlyFor) {
    this.onlyFor = onlyFor;
  }

  /** As a message spells it. */
  public String text() {
    return text;
  }

  public boolean isFor(StoreKind store) {
    return onlyFor == null || onlyFor == store;
  }

  /** Whether it steers a dataset's replicas and carries no data. */
  public boolean isControl() {
    return this == SNAPSHOT_BEGIN || this == SNAPSHOT_END || this == HEARTBEAT;
  }
}
