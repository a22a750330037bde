package io.distributary.redis.cluster;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.deployment.RedisDeployment;
import io.distributary.redis.deployment.RowStates;
import io.distributary.redis.layout.StateFields;
import io.distributary.redis.layout.TargetLayouts;
import io.distributary.redis.plan.KeyChange;
import io.distributary.redis.plan.KeyChange.Guarded;
import io.distributary.redis.plan.KeyPlanner;
import io.distributary.redis.plan.WrittenIds;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.HostAndPort;

/**
 * A Redis Cluster. A batch is a check of the state, then one atomic and fenced step for each key,
 * then the state.
 */
public final class ClusterDeployment implements RedisDeployment {
  private final SlotRouter router;
  private final ShardedState state;
  private final KeyPlanner planner;
  private final RowStates rowStates;

  public ClusterDeployment(SlotRouter router, int db, TargetLayouts layouts, TimeSource time) {
    if (db != 0) {
      throw new SettingException(ConnectionSettings.URL, "a Cluster has only database 0");
    }
    this.router = router;
    this.state = new ShardedState(router);
    this.rowStates = new RowStates(this, db);
    this.planner = new KeyPlanner(this, layouts, time);
  }

  @Override
  public boolean isCluster() {
    return true;
  }

  @Override
  public boolean hasDatabase(int db) {
    return db == 0;
  }

  @Override
  public List<Object> ask(int db, List<RedisCommand> commands) {
    return router.run(commands);
  }

  @Override
  public Map<HostAndPort, Integer> primaries() {
    router.refresh();
    Map<HostAndPort, Integer> primaries = new HashMap<>();
    router.shards().forEach((primary, slots) -> primaries.put(primary, slots.hashCode()));
    return primaries;
  }

  @Override
  public Object askPrimary(HostAndPort primary, int db, RedisCommand command) {
    return router.connection(primary).call(command);
  }

  @Override
  public void requireUsable() {
    router.refresh();
  }

  @Override
  public void refresh(int db, List<Target> targets) {
    router.refresh();
  }

  @Override
  public String identity(int db) {
    return state.settle(List.of()).identity();
  }

  @Override
  public Map<String, StateDocument> read(List<String> ids) {
    return state.look(ids).oldest("");
  }

  @Override
  public Map<String, StateDocument> readAll(String prefix) {
    return state.look(null).oldest(prefix);
  }

  @Override
  public void write(
      List<Write> writes,
      WrittenIds ids,
      List<StateChange> changes,
      Map<Integer, String> identities) {
    List<StateChange> copied = changes.stream().filter(c -> !RowStates.includes(c.id())).toList();
    StateCopies copies = state.settle(copied.stream().map(StateChange::id).toList());
    Map<String, StateDocument> found =
        rowStates.read(changes.stream().map(StateChange::id).toList());
    found.putAll(copies.oldest(""));
    if (!StateFields.areDue(changes, found, !writes.isEmpty())) {
      return;
    }
    if (!identities.values().stream().allMatch(copies.identity()::equals)) {
      throw new StaleStateException("the Cluster was flushed or replaced");
    }
    List<Guarded> rowEdits = rowStates.edits(effective(changes));
    if (!writes.isEmpty() || !rowEdits.isEmpty()) {
      state.requireAgreement(copies, copied);
      FencedWriter writer = new FencedWriter(router, copies.anchors(), copied);
      List<KeyChange> keys = planner.plan(writes);
      // In this order, a key that is there has its id in a set wherever the work breaks off.
      writer.run(ids.additions(0));
      apply(writer, keys);
      writer.run(ids.removals(0));
      if (!writer.apply(rowEdits).isEmpty()) {
        throw StateFields.stale();
      }
    } else {
      // Progress that only some copies have is replaced, but a change to a target must not be.
      state.requireAgreement(
          copies, copied.stream().filter(c -> !StateCopies.isProgress(c.id())).toList());
    }
    if (!state.replace(copies, effective(copied))) {
      throw StateFields.stale();
    }
  }

  private static List<StateChange> effective(List<StateChange> changes) {
    return changes.stream().filter(change -> !change.onlyCompares()).toList();
  }

  private void apply(FencedWriter writer, List<KeyChange> planned) {
    List<KeyChange> keys = planned;
    for (int tries = 0; !keys.isEmpty(); tries++) {
      if (tries == TRIES_WHILE_KEYS_CHANGE) {
        throw RedisDeployment.keysKeepChanging();
      }
      List<KeyChange> declined = writer.apply(keys);
      keys =
          planner.plan(declined.stream().flatMap(key -> key.scripted().writes().stream()).toList());
    }
  }
}
