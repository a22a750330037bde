package io.distributary.redis.node;

import static redis.clients.jedis.Protocol.Command.EXEC;
import static redis.clients.jedis.Protocol.Command.GET;
import static redis.clients.jedis.Protocol.Command.HGET;
import static redis.clients.jedis.Protocol.Command.HGETALL;
import static redis.clients.jedis.Protocol.Command.HMGET;
import static redis.clients.jedis.Protocol.Command.MULTI;
import static redis.clients.jedis.Protocol.Command.SELECT;
import static redis.clients.jedis.Protocol.Command.SET;
import static redis.clients.jedis.Protocol.Command.TOUCH;
import static redis.clients.jedis.Protocol.Command.TYPE;
import static redis.clients.jedis.Protocol.Command.UNWATCH;
import static redis.clients.jedis.Protocol.Command.WATCH;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.RedisConnection;
import io.distributary.redis.client.RedisErrors;
import io.distributary.redis.client.Replies;
import io.distributary.redis.deployment.RedisDeployment;
import io.distributary.redis.deployment.RowStates;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.StateFields;
import io.distributary.redis.layout.TargetLayouts;
import io.distributary.redis.plan.AllOrNothingCall;
import io.distributary.redis.plan.KeyChange;
import io.distributary.redis.plan.KeyPlanner;
import io.distributary.redis.plan.WrittenIds;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * One primary, perhaps found through Sentinels. Between calls the connection is in the URL's
 * database.
 */
public final class SingleNodeDeployment implements RedisDeployment {
  private static final byte[] STATE = KeyNames.state(NO_SLOT);

  private final RedisConnection connection;
  private final int home;
  private final KeyPlanner planner;
  private final RowStates rowStates;

  // Databases are numbered from 0, without gaps.
  private int highestFoundDb = -1;
  private long lowestMissingDb = Long.MAX_VALUE;
  private @Nullable Boolean mayReadWide;

  public SingleNodeDeployment(
      RedisConnection connection, int home, TargetLayouts layouts, TimeSource time) {
    this.connection = connection;
    this.home = home;
    this.planner = new KeyPlanner(this, layouts, time);
    this.rowStates = new RowStates(this, home);
    if (home != 0 && !select(home)) {
      throw new SettingException(ConnectionSettings.URL, "this Redis has no database " + home);
    }
  }

  @Override
  public boolean isCluster() {
    return false;
  }

  @Override
  public boolean hasDatabase(int db) {
    if (db != home && db > highestFoundDb && db < lowestMissingDb) {
      if (select(db) && select(home)) {
        highestFoundDb = db;
      } else {
        lowestMissingDb = db;
      }
    }
    return db == home || db <= highestFoundDb;
  }

  private boolean select(int db) {
    RedisCommand select = new RedisCommand(SELECT, db);
    Object reply = connection.attempt(select);
    if (Replies.code(reply).equals(RedisErrors.ERR)) {
      return false;
    }
    Replies.checked(select, reply);
    return true;
  }

  @Override
  public List<Object> ask(int db, List<RedisCommand> commands) {
    if (commands.isEmpty()) {
      return List.of();
    }
    if (db != home) {
      connection.call(new RedisCommand(SELECT, db));
    }
    loadScripts(commands);
    connection.send(commands);
    List<Object> replies = connection.receive(commands.size());
    if (db != home) {
      connection.call(new RedisCommand(SELECT, home));
    }
    for (int at = 0; at < replies.size(); at++) {
      if (!Replies.code(replies.get(at)).equals(RedisErrors.WRONGTYPE)) {
        Replies.checked(commands.get(at), replies.get(at));
      }
    }
    return replies;
  }

  @Override
  public Map<HostAndPort, Integer> primaries() {
    return Map.of(connection.address(), 0);
  }

  @Override
  public Object askPrimary(HostAndPort primary, int db, RedisCommand command) {
    return call(db, command);
  }

  private Object call(int db, RedisCommand command) {
    return call(db, List.of(command)).get(0);
  }

  private void loadScripts(List<RedisCommand> commands) {
    RedisCommand.scriptLoads(commands).forEach(connection::call);
  }

  /** A proxy may call itself standalone and have shards. Then a transaction keeps to one slot. */
  @Override
  public void requireUsable() {
    List<RedisCommand> acrossSlots =
        List.of(
            new RedisCommand(MULTI),
            new RedisCommand(TYPE, KeyNames.layouts()),
            new RedisCommand(TYPE, STATE),
            new RedisCommand(TYPE, KeyNames.identity()),
            new RedisCommand(EXEC));
    Object executed = connection.call(acrossSlots).get(acrossSlots.size() - 1);
    Replies.checked(acrossSlots.subList(1, acrossSlots.size()), Replies.list(executed));
  }

  @Override
  public void refresh(int db, List<Target> targets) {
    // An LRU or LFU policy would otherwise evict an idle sink's keys first.
    connection.call(new RedisCommand(TOUCH, STATE));
    List<byte[]> idSets = targets.stream().map(its -> KeyNames.writtenIds(its, NO_SLOT)).toList();
    ask(db, RedisCommand.wide(TOUCH, List.of(), idSets));
  }

  @Override
  public String identity(int db) {
    String known = Replies.textOrNull(call(db, new RedisCommand(GET, KeyNames.identity())));
    if (known != null) {
      return known;
    }
    String fresh = UUID.randomUUID().toString();
    Object earlier = call(db, new RedisCommand(SET, KeyNames.identity(), fresh, "NX", "GET"));
    return Objects.requireNonNullElse(Replies.textOrNull(earlier), fresh);
  }

  @Override
  public Map<String, StateDocument> read(List<String> ids) {
    return read(List.of(), ids);
  }

  /** Sends other commands first, in the same round trip. */
  private Map<String, StateDocument> read(List<RedisCommand> first, List<String> ids) {
    List<RedisCommand> commands = new ArrayList<>(first);
    List<String> fields = ids.stream().map(StateFields::field).toList();
    boolean wide = ids.size() > 1 && mayReadWide();
    if (wide) {
      commands.addAll(RedisCommand.wide(HMGET, List.of(STATE), fields));
    } else {
      fields.forEach(field -> commands.add(new RedisCommand(HGET, STATE, field)));
    }
    List<Object> replies = connection.call(commands).subList(first.size(), commands.size());
    return StateFields.readEach(
        ids, wide ? replies.stream().flatMap(its -> Replies.list(its).stream()).toList() : replies);
  }

  /** On one node the sink's user need not be allowed HMGET. */
  private boolean mayReadWide() {
    if (mayReadWide == null) {
      Object reply = connection.attempt(new RedisCommand(HMGET, STATE, ""));
      mayReadWide = !Replies.code(reply).equals(RedisErrors.NOPERM);
    }
    return mayReadWide;
  }

  @Override
  public Map<String, StateDocument> readAll(String prefix) {
    return StateFields.readAll(
        Replies.pairs(connection.call(new RedisCommand(HGETALL, STATE))), prefix);
  }

  @Override
  public void write(
      List<Write> writes,
      WrittenIds ids,
      List<StateChange> changes,
      Map<Integer, String> identities) {
    for (int tries = 0; tries < TRIES_WHILE_KEYS_CHANGE; tries++) {
      if (!StateFields.areDue(changes, watch(changes), !writes.isEmpty())) {
        return;
      }
      identities.forEach(this::watchIdentity);
      List<KeyChange> keys = planner.plan(writes);
      if (commit(
          new BatchTransaction(home, keys, ids, rowStates.edits(changes), changes), changes)) {
        return;
      }
      planner.forgetKeyTypes();
    }
    throw RedisDeployment.keysKeepChanging();
  }

  /**
   * Reads the documents. If one in the state hash changes from now on, the next EXEC does nothing.
   * Those about rows are too many to watch, so the script compares them again.
   */
  private Map<String, StateDocument> watch(List<StateChange> changes) {
    List<String> ids = changes.stream().map(StateChange::id).toList();
    List<String> watched = ids.stream().filter(id -> !RowStates.includes(id)).toList();
    List<RedisCommand> watches = new ArrayList<>(List.of(new RedisCommand(UNWATCH)));
    watches.addAll(
        RedisCommand.wide(WATCH, List.of(), watched.stream().map(KeyNames::fence).toList()));
    Map<String, StateDocument> documents = read(watches, watched);
    documents.putAll(rowStates.read(ids));
    return documents;
  }

  private void watchIdentity(int db, String identity) {
    byte[] key = KeyNames.identity();
    Object found =
        ask(db, List.of(new RedisCommand(WATCH, key), new RedisCommand(GET, key))).get(1);
    if (!identity.equals(Replies.textOrNull(found))) {
      throw new StaleStateException("database " + db + " of Redis was flushed or replaced");
    }
  }

  /** False if the state was not saved, because a key had changed since the batch was planned. */
  private boolean commit(BatchTransaction transaction, List<StateChange> changes) {
    List<RedisCommand> commands = transaction.commands();
    loadScripts(commands);
    Object executed = connection.call(commands).get(commands.size() - 1);
    if (executed == Replies.NIL) {
      return false;
    }
    List<Object> replies = Replies.list(executed);
    for (int at = 0; at < replies.size(); at++) {
      if (Replies.isError(replies.get(at))) {
        takeBack(changes);
        if (Replies.code(replies.get(at)).equals(RedisErrors.WRONGTYPE)
            && BatchTransaction.editsMembers(commands.get(at + 1))) {
          return false;
        }
        throw Replies.failure(commands.get(at + 1), replies.get(at));
      }
    }
    return !transaction.isScripted() || !AllOrNothingCall.declined(replies.get(replies.size() - 1));
  }

  /**
   * Restores the state. Redis runs the rest of a transaction after a command has failed, so the
   * state may have been saved without all of its data.
   */
  private void takeBack(List<StateChange> changes) {
    List<StateChange> reversed =
        changes.stream().map(c -> new StateChange(c.id(), c.replacement(), c.expected())).toList();
    if (StateFields.areDue(reversed, watch(reversed), false)) {
      List<RedisCommand> commands =
          new BatchTransaction(
                  home, List.of(), WrittenIds.NONE, rowStates.edits(reversed), reversed)
              .commands();
      loadScripts(commands);
      connection.call(commands);
    }
  }
}
