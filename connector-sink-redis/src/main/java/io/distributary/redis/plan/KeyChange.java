package io.distributary.redis.plan;

import static redis.clients.jedis.Protocol.Command.HSET;
import static redis.clients.jedis.Protocol.Command.PEXPIREAT;
import static redis.clients.jedis.Protocol.Command.SET;
import static redis.clients.jedis.Protocol.Command.UNLINK;

import io.distributary.redis.client.RedisCommand;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;

/** All that a batch does to one key. Keys are independent, so changes may go in any order. */
public sealed interface KeyChange {
  int db();

  byte[] key();

  /** The same change in the form that the scripts take. */
  Guarded scripted();

  /** Stands for no expiry. */
  long FOR_EVER = -1;

  /**
   * The key is replaced, which Redis cannot refuse for what the key holds.
   *
   * @param content the string as one argument, or a hash's names and values; empty for no key
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Overwrite(int db, byte[] key, boolean isString, List<Object> content, long expiresAt)
      implements KeyChange {
    @Override
    public Guarded scripted() {
      List<RedisCommand> commands = new ArrayList<>();
      if (isString) {
        commands.add(new RedisCommand(SET, key, content.get(0)));
      } else {
        commands.add(new RedisCommand(UNLINK, key));
        commands.addAll(RedisCommand.wide(HSET, List.of(key), content));
      }
      if (expiresAt != FOR_EVER) {
        commands.add(new RedisCommand(PEXPIREAT, key, expiresAt));
      }
      return new Guarded(db, key, Guard.ANYTHING, commands, List.of());
    }
  }

  /**
   * Commands that are right only while the key is as the guard says.
   *
   * @param writes those that the commands were planned from
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Guarded(int db, byte[] key, Guard guard, List<RedisCommand> commands, List<Write> writes)
      implements KeyChange {
    @Override
    public Guarded scripted() {
      return this;
    }

    /** One command that is right whatever its key holds. */
    public static Guarded always(int db, RedisCommand command) {
      return new Guarded(db, command.key(), Guard.ANYTHING, List.of(command), List.of());
    }
  }

  /**
   * Members are added and removed, and nothing else. Redis refuses that as a whole for a key of
   * another type, and making it twice does no harm, so on one node it needs no script.
   */
  record MemberEdits(Guarded scripted) implements KeyChange {
    @Override
    public int db() {
      return scripted.db();
    }

    @Override
    public byte[] key() {
      return scripted.key();
    }
  }

  /** What a key must hold. The kinds are those of {@code guards.lua}. */
  record Guard(String kind, String field, Object value) {
    public static final Guard ANYTHING = new Guard("any", "", "");

    public static Guard typeOrNothing(String type) {
      return new Guard(type, "", "");
    }

    public static Guard string(byte[] value) {
      return new Guard("string", "", value);
    }

    /** An empty value stands for a missing field. */
    public static Guard field(String name, String value) {
      return new Guard("field", name, value);
    }
  }
}
