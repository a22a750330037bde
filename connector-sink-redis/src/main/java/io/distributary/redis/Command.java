package io.distributary.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One Redis command. Jedis's own commands take whole arrays; this one also takes a {@link Value},
 * whose text goes from the record's bytes to the socket with no copy between.
 */
final class Command {
  // Lua cannot unpack 8,000 values. Even, so that no pair is split.
  private static final int MOST_ITEMS = 2_000;

  private final ProtocolCommand name;
  private final List<?> leading;
  private final List<?> items;

  /** An argument is bytes, a value without escapes, or anything with a text. */
  Command(ProtocolCommand name, Object... arguments) {
    this(Arrays.asList(arguments), List.of(), name);
  }

  private Command(List<?> leading, List<?> items, ProtocolCommand name) {
    this.name = name;
    this.leading = leading;
    this.items = items;
  }

  /**
   * As few commands as carry all the items, each with the same leading arguments. The lists are
   * kept, so they must not change.
   */
  static List<Command> wide(ProtocolCommand name, List<?> leading, List<?> items) {
    List<Command> commands = new ArrayList<>(1);
    for (int from = 0; from < items.size(); from += MOST_ITEMS) {
      int to = Math.min(from + MOST_ITEMS, items.size());
      commands.add(new Command(leading, items.subList(from, to), name));
    }
    return commands;
  }

  /**
   * A value's text as an argument.
   *
   * @throws io.distributary.protocol.BadRecordException if it has no UTF-8 form
   */
  static Object textOf(Value value) {
    return value.isEscaped() ? value.utf8() : value;
  }

  ProtocolCommand name() {
    return name;
  }

  List<Object> arguments() {
    List<Object> arguments = new ArrayList<>(leading);
    arguments.addAll(items);
    return arguments;
  }

  /** The first argument, which is the key of a command on one key. */
  byte[] key() {
    return (byte[]) leading.get(0);
  }

  void writeTo(RedisOutputStream out) throws IOException {
    out.write((byte) '*');
    out.writeIntCrLf(1 + leading.size() + items.size());
    write(out, name.getRaw());
    writeAll(out, leading);
    writeAll(out, items);
  }

  private static void writeAll(RedisOutputStream out, List<?> arguments) throws IOException {
    for (int at = 0; at < arguments.size(); at++) {
      write(out, arguments.get(at));
    }
  }

  private static void write(RedisOutputStream out, Object argument) throws IOException {
    if (argument instanceof Value value) {
      int quotes = value.kind() == Value.Kind.STRING ? 1 : 0;
      write(out, value.array(), value.offset() + quotes, value.length() - 2 * quotes);
    } else {
      byte[] bytes = argument instanceof byte[] raw ? raw : argument.toString().getBytes(UTF_8);
      write(out, bytes, 0, bytes.length);
    }
  }

  private static void write(RedisOutputStream out, byte[] bytes, int offset, int length)
      throws IOException {
    out.write((byte) '$');
    out.writeIntCrLf(length);
    out.write(bytes, offset, length);
    out.writeCrLf();
  }
}
