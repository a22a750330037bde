package io.distributary.protocol;

/** When a Redis key expires. */
public sealed interface Expiry {
  Expiry NEVER = new Never();

  /** {@code "expire_at": null}. */
  record Never() implements Expiry {}

  /** {@code expire_at}. */
  record At(long epochMs) implements Expiry {}

  /** {@code ttl_ms}, counted from the record's timestamp. */
  record After(long ms) implements Expiry {}
}
