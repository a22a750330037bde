package io.distributary.redis.node;

import static redis.clients.jedis.Protocol.Command.EXEC;
import static redis.clients.jedis.Protocol.Command.HSET;
import static redis.clients.jedis.Protocol.Command.MSET;
import static redis.clients.jedis.Protocol.Command.MULTI;
import static redis.clients.jedis.Protocol.Command.PEXPIREAT;
import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.SELECT;
import static redis.clients.jedis.Protocol.Command.SET;
import static redis.clients.jedis.Protocol.Command.SREM;
import static redis.clients.jedis.Protocol.Command.UNLINK;
import static redis.clients.jedis.Protocol.Command.ZADD;
import static redis.clients.jedis.Protocol.Command.ZREM;

import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.deployment.RowStates;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.StateFields;
import io.distributary.redis.plan.AllOrNothingCall;
import io.distributary.redis.plan.KeyChange;
import io.distributary.redis.plan.KeyChange.Guarded;
import io.distributary.redis.plan.KeyChange.Overwrite;
import io.distributary.redis.plan.WrittenIds;
import io.distributary.sink.store.StateChange;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.commands.ProtocolCommand;

/**
 * The commands of one batch on one node, from MULTI to EXEC.
 *
 * <p>Overwrites are plain wide commands, which cost Redis least and cannot fail for what a key
 * holds. The other changes go through the script, and then the state does too: if a guard fails the
 * state stays, and all that has happened is overwrites, which can be made again.
 *
 * <p>Edits of members are plain commands too, since the script would take several times as long.
 * One fails only if its key has changed type since the planner looked; see {@link #editsMembers}.
 *
 * <p>Only the script compares the state documents of rows, so a batch that has any goes through it
 * whole.
 */
final class BatchTransaction {
  private final int home;
  private final List<RedisCommand> commands = new ArrayList<>();
  private final boolean scripted;

  BatchTransaction(
      int home,
      List<KeyChange> keys,
      WrittenIds ids,
      List<Guarded> rowStates,
      List<StateChange> states) {
    this.home = home;
    commands.add(new RedisCommand(MULTI));
    List<Guarded> guarded = new ArrayList<>();
    // The planner keeps each database's keys together.
    for (int from = 0, to = 0; from < keys.size(); from = to) {
      int db = keys.get(from).db();
      List<Overwrite> overwrites = new ArrayList<>();
      List<RedisCommand> memberEdits = new ArrayList<>();
      for (; to < keys.size() && keys.get(to).db() == db; to++) {
        KeyChange change = keys.get(to);
        if (change instanceof Overwrite overwrite && rowStates.isEmpty()) {
          overwrites.add(overwrite);
        } else if (change instanceof KeyChange.MemberEdits && rowStates.isEmpty()) {
          memberEdits.addAll(change.scripted().commands());
        } else {
          guarded.add(change.scripted());
        }
      }
      List<RedisCommand> idChanges = new ArrayList<>(ids.additions(db));
      idChanges.addAll(ids.removals(db));
      if (rowStates.isEmpty()) {
        selectUnlessHome(db, db);
        overwrite(overwrites);
        commands.addAll(memberEdits);
        commands.addAll(idChanges);
        selectUnlessHome(db, home);
      } else {
        idChanges.forEach(command -> guarded.add(Guarded.always(db, command)));
      }
    }
    guarded.addAll(rowStates);
    scripted = !guarded.isEmpty();
    for (StateChange state : states) {
      for (RedisCommand command : change(state)) {
        if (scripted) {
          guarded.add(Guarded.always(home, command));
        } else {
          commands.add(command);
        }
      }
    }
    if (scripted) {
      commands.add(AllOrNothingCall.call(home, guarded));
    }
    commands.add(new RedisCommand(EXEC));
  }

  List<RedisCommand> commands() {
    return commands;
  }

  /** Whether the last command before EXEC calls the script. */
  boolean isScripted() {
    return scripted;
  }

  /** Whether a WRONGTYPE from this command is about a user's key, and calls for a new plan. */
  static boolean editsMembers(RedisCommand command) {
    return List.<ProtocolCommand>of(SADD, SREM, ZADD, ZREM).contains(command.name())
        && !Replies.text(command.key()).startsWith(Keyspace.OWN_PREFIX);
  }

  private void selectUnlessHome(int visited, int db) {
    if (visited != home) {
      commands.add(new RedisCommand(SELECT, db));
    }
  }

  private void overwrite(List<Overwrite> overwrites) {
    List<Object> removed = new ArrayList<>();
    List<Object> strings = new ArrayList<>();
    List<RedisCommand> afterwards = new ArrayList<>();
    for (Overwrite overwrite : overwrites) {
      if (overwrite.isString() && overwrite.expiresAt() != KeyChange.FOR_EVER) {
        afterwards.add(
            new RedisCommand(
                SET, overwrite.key(), overwrite.content().get(0), "PXAT", overwrite.expiresAt()));
      } else if (overwrite.isString()) {
        strings.add(overwrite.key());
        strings.add(overwrite.content().get(0));
      } else {
        removed.add(overwrite.key());
        afterwards.addAll(RedisCommand.wide(HSET, List.of(overwrite.key()), overwrite.content()));
        if (overwrite.expiresAt() != KeyChange.FOR_EVER) {
          afterwards.add(new RedisCommand(PEXPIREAT, overwrite.key(), overwrite.expiresAt()));
        }
      }
    }
    commands.addAll(RedisCommand.wide(UNLINK, List.of(), removed));
    commands.addAll(RedisCommand.wide(MSET, List.of(), strings));
    commands.addAll(afterwards);
  }

  private static List<RedisCommand> change(StateChange state) {
    if (state.onlyCompares() || RowStates.includes(state.id())) {
      return List.of();
    }
    RedisCommand writing = StateFields.writing(KeyNames.state(Keyspace.NO_SLOT), state);
    byte[] fence = KeyNames.fence(state.id());
    RedisCommand alertWatchers = new RedisCommand(SET, fence, "");
    // Removing a missing key would not alert its watchers, so it is set first.
    return state.replacement() == null
        ? List.of(writing, alertWatchers, new RedisCommand(UNLINK, fence))
        : List.of(writing, alertWatchers);
  }
}
