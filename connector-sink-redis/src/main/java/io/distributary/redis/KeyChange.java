package io.distributary.redis;

import io.distributary.sink.store.Write;
import java.util.List;

/** All that a batch does to one key. Keys are independent, so changes may go in any order. */
sealed interface KeyChange {
  int db();

  byte[] key();

  /** Stands for no expiry. */
  long FOR_EVER = -1;

  /**
   * The key is replaced, which Redis cannot refuse for what the key holds.
   *
   * @param content the string as one argument, or a hash's names and values; empty for no key
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Overwrite(int db, byte[] key, boolean isString, List<Object> content, long expiresAt)
      implements KeyChange {}

  /**
   * Commands that are right only while the key is as the guard says.
   *
   * @param writes those that the commands were planned from
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Guarded(int db, byte[] key, Guard guard, List<Command> commands, List<Write> writes)
      implements KeyChange {}

  /** What a key must hold. The kinds are those of {@code apply.lua}. */
  record Guard(String kind, String field, Object value) {
    static final Guard ANYTHING = new Guard("any", "", "");
    static final Guard HASH_OR_NOTHING = new Guard("hash", "", "");

    static Guard string(byte[] value) {
      return new Guard("string", "", value);
    }

    /** An empty value stands for a missing field. */
    static Guard field(String name, String value) {
      return new Guard("field", name, value);
    }
  }
}
