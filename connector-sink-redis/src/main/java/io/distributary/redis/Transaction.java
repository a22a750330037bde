package io.distributary.redis;

import static redis.clients.jedis.Protocol.Command.EXEC;
import static redis.clients.jedis.Protocol.Command.HDEL;
import static redis.clients.jedis.Protocol.Command.HSET;
import static redis.clients.jedis.Protocol.Command.MSET;
import static redis.clients.jedis.Protocol.Command.MULTI;
import static redis.clients.jedis.Protocol.Command.PEXPIREAT;
import static redis.clients.jedis.Protocol.Command.SELECT;
import static redis.clients.jedis.Protocol.Command.SET;
import static redis.clients.jedis.Protocol.Command.UNLINK;

import io.distributary.redis.KeyChange.Guard;
import io.distributary.redis.KeyChange.Guarded;
import io.distributary.redis.KeyChange.Overwrite;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.util.ArrayList;
import java.util.List;

/**
 * The commands of one batch on one node, from MULTI to EXEC.
 *
 * <p>Overwrites are plain wide commands, which cost Redis least and cannot fail for what a key
 * holds. The other changes go through the script, and then the state does too: if a guard fails the
 * state stays, and all that has happened is overwrites, which can be made again.
 */
final class Transaction {
  private final int home;
  private final List<Command> commands = new ArrayList<>();
  private final boolean scripted;

  Transaction(int home, List<KeyChange> keys, WrittenIds ids, List<StateChange> states) {
    this.home = home;
    commands.add(new Command(MULTI));
    List<Guarded> guarded = new ArrayList<>();
    // The planner keeps each database's keys together.
    for (int from = 0, to = 0; from < keys.size(); from = to) {
      int db = keys.get(from).db();
      List<Overwrite> overwrites = new ArrayList<>();
      for (; to < keys.size() && keys.get(to).db() == db; to++) {
        if (keys.get(to) instanceof Overwrite overwrite) {
          overwrites.add(overwrite);
        } else {
          guarded.add((Guarded) keys.get(to));
        }
      }
      selectUnlessHome(db, db);
      overwrite(overwrites);
      commands.addAll(ids.additions(db));
      commands.addAll(ids.removals(db));
      selectUnlessHome(db, home);
    }
    scripted = !guarded.isEmpty();
    for (StateChange state : states) {
      for (Command command : change(state)) {
        if (scripted) {
          guarded.add(
              new Guarded(home, command.key(), Guard.ANYTHING, List.of(command), List.of()));
        } else {
          commands.add(command);
        }
      }
    }
    if (scripted) {
      commands.add(Script.call(home, guarded));
    }
    commands.add(new Command(EXEC));
  }

  List<Command> commands() {
    return commands;
  }

  /** Whether the last command before EXEC calls the script. */
  boolean isScripted() {
    return scripted;
  }

  private void selectUnlessHome(int visited, int db) {
    if (visited != home) {
      commands.add(new Command(SELECT, db));
    }
  }

  private void overwrite(List<Overwrite> overwrites) {
    List<Object> removed = new ArrayList<>();
    List<Object> strings = new ArrayList<>();
    List<Command> afterwards = new ArrayList<>();
    for (Overwrite overwrite : overwrites) {
      if (overwrite.isString()) {
        strings.add(overwrite.key());
        strings.add(overwrite.content().get(0));
      } else {
        removed.add(overwrite.key());
        afterwards.addAll(Command.wide(HSET, List.of(overwrite.key()), overwrite.content()));
      }
      if (overwrite.expiresAt() != KeyChange.FOR_EVER) {
        afterwards.add(new Command(PEXPIREAT, overwrite.key(), overwrite.expiresAt()));
      }
    }
    commands.addAll(Command.wide(UNLINK, List.of(), removed));
    commands.addAll(Command.wide(MSET, List.of(), strings));
    commands.addAll(afterwards);
  }

  private static List<Command> change(StateChange state) {
    byte[] hash = Names.state(Names.NO_SLOT);
    String field = StateText.field(state.id());
    byte[] fence = Names.fence(state.id());
    StateDocument document = state.replacement();
    if (document == null) {
      // Watchers notice only a key that was there.
      return List.of(
          new Command(HDEL, hash, field), new Command(SET, fence, ""), new Command(UNLINK, fence));
    }
    return List.of(
        new Command(HSET, hash, field, StateText.write(document)), new Command(SET, fence, ""));
  }
}
