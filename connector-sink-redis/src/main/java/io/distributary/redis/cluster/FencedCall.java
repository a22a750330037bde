package io.distributary.redis.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.redis.client.LuaScript;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.plan.KeyChange;
import io.distributary.redis.plan.KeyChange.Guard;
import io.distributary.redis.plan.KeyChange.Guarded;
import io.distributary.redis.plan.KeyChange.Overwrite;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/** The arguments of one call of {@code fenced.lua}. */
final class FencedCall {
  private static final LuaScript SOURCE =
      new LuaScript(LuaScript.ANY_SLOTS, "guards.lua", "fenced.lua");
  private static final byte[] USUAL_ROW = "row".getBytes(UTF_8);

  private final List<List<?>> arguments = new ArrayList<>();

  private FencedCall() {}

  /**
   * Sends the first hash's field names and expiry once for all that have the same, since what a
   * script costs Redis grows with the number of its arguments.
   *
   * @param copies the keys of the state's copies
   * @param expectations fields of the state and their texts, in turns
   */
  static RedisCommand of(List<byte[]> copies, List<String> expectations, List<KeyChange> changes) {
    Overwrite usual =
        (Overwrite)
            changes.stream().filter(its -> !plainHash(its).isEmpty()).findFirst().orElse(null);
    List<Object> names =
        usual == null ? List.of() : List.copyOf(new EveryOther(usual.content(), 0));
    long expiresAt = usual == null ? KeyChange.FOR_EVER : usual.expiresAt();
    FencedCall call = new FencedCall();
    List.of(copies, expectations, names).forEach(call::addCounted);
    call.arguments.add(List.of(expiresAt));
    for (KeyChange change : changes) {
      List<Object> content = plainHash(change);
      if (!content.isEmpty()
          && ((Overwrite) change).expiresAt() == expiresAt
          && new EveryOther(content, 0).equals(names)) {
        call.arguments.add(List.of(change.key(), USUAL_ROW));
        call.arguments.add(new EveryOther(content, 1));
      } else {
        call.add(change.scripted());
      }
    }
    return SOURCE.call(List.of(changes.get(0).key()), call.arguments);
  }

  /** The names and values, if the change leaves a hash that fits one command. */
  private static List<Object> plainHash(KeyChange change) {
    return change instanceof Overwrite overwrite
            && !overwrite.isString()
            && overwrite.content().size() <= RedisCommand.MOST_ITEMS
        ? overwrite.content()
        : List.of();
  }

  private void addCounted(List<?> list) {
    arguments.add(List.of(list.size()));
    arguments.add(list);
  }

  private void add(Guarded change) {
    Guard guard = change.guard();
    List<?> check =
        guard.equals(Guard.ANYTHING)
            ? List.of(guard.kind())
            : List.of(guard.kind(), guard.field(), guard.value());
    List<List<?>> commands = new ArrayList<>();
    int count = check.size();
    for (RedisCommand command : change.commands()) {
      count += command.addAsScriptArguments(commands);
    }
    arguments.add(List.of(change.key(), count));
    arguments.add(check);
    arguments.addAll(commands);
  }

  /** A hash's names or its values. Rows of one shape share the very arrays of their names. */
  private static final class EveryOther extends AbstractList<Object> {
    private final List<Object> pairs;
    private final int first;

    EveryOther(List<Object> pairs, int first) {
      this.pairs = pairs;
      this.first = first;
    }

    @Override
    public Object get(int index) {
      return pairs.get(first + 2 * index);
    }

    @Override
    public int size() {
      return pairs.size() / 2;
    }
  }
}
