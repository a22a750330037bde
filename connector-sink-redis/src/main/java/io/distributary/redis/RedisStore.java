package io.distributary.redis;

import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.redis.client.AclCheck;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisConnections;
import io.distributary.redis.cluster.ClusterDeployment;
import io.distributary.redis.cluster.SlotRouter;
import io.distributary.redis.config.RedisSettings;
import io.distributary.redis.deployment.RedisDeployment;
import io.distributary.redis.deployment.RowStateMarkers;
import io.distributary.redis.deployment.RowStates;
import io.distributary.redis.layout.KeyLayout;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.TargetLayouts;
import io.distributary.redis.node.SingleNodeDeployment;
import io.distributary.redis.plan.KeyComparison;
import io.distributary.redis.plan.WrittenIds;
import io.distributary.redis.scan.IdSetMarkers;
import io.distributary.redis.scan.KnownLayouts;
import io.distributary.redis.scan.LayoutScan;
import io.distributary.redis.scan.WrittenIdScan;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Redis as the engine sees it. It connects on demand, and starts afresh after any failure. */
final class RedisStore implements Store {
  private final RedisSettings settings;
  private final TimeSource time;
  private final RedisConnections connections;
  private final TargetLayouts layouts;
  private final Map<Integer, String> identities = new HashMap<>();
  private @Nullable RedisDeployment connected;

  RedisStore(RedisSettings settings, TimeSource time) {
    this.time = time;
    this.settings = settings;
    this.connections = new RedisConnections(settings);
    this.layouts = new TargetLayouts(settings.tables(), settings.readsPlainRows());
  }

  @Override
  public void checkAccess() {
    try {
      AclCheck.check(connections.openFirst(), settings.writesMembers());
    } finally {
      disconnect();
    }
    run(RedisDeployment::requireUsable);
  }

  @Override
  public Target resolve(Location location, String name) {
    Target target = targetOf(location, name);
    layouts.add(location, target);
    return target;
  }

  @Override
  public void forgetTargetsExcept(Set<Target> inUse) {
    layouts.forgetAllBut(inUse);
  }

  private Target targetOf(Location location, String name) {
    if (location instanceof Location.Redis redis) {
      return new Target(location.store(), Integer.toString(redis.db()), "");
    }
    if (name.isEmpty() || (name + ":").startsWith(Keyspace.OWN_PREFIX)) {
      throw new BadRecordException(
          BadRecordException.quote(name) + " cannot be a key prefix; change target.format");
    }
    return new Target(location.store(), Integer.toString(settings.url().db()), name);
  }

  @Override
  public boolean writesAtomically() {
    return !using(RedisDeployment::isCluster);
  }

  @Override
  public boolean writesByKeyOnly() {
    return true;
  }

  @Override
  public void requireWritable(Target target) {
    int db = KeyNames.db(target);
    if (!using(redis -> redis.hasDatabase(db))) {
      throw using(redis -> redis.missingDatabase(db));
    }
  }

  @Override
  public void admit(Target target, Dataset dataset) {
    run(redis -> idSetMarkers(redis).markNew(Map.of(target, List.of())));
  }

  @Override
  public Map<Target, String> identify(Collection<Target> targets) {
    return using(
        redis -> {
          rowStateMarkers(redis).check();
          Map<Target, String> found = new HashMap<>();
          targets.stream()
              .filter(target -> redis.hasDatabase(KeyNames.db(target)))
              .collect(Collectors.groupingBy(KeyNames::db))
              .forEach(
                  (db, inDb) -> {
                    redis.refresh(db, inDb);
                    new KnownLayouts(redis, db).note(inDb);
                    String identity = redis.identity(db);
                    identities.put(db, identity);
                    inDb.forEach(target -> found.put(target, identity));
                  });
          return found;
        });
  }

  @Override
  public boolean isEmpty(Target target) {
    return using(
        redis -> {
          RowScan scan = startScan(redis, target, RowScan.Scope.EVERYTHING);
          return scan instanceof WrittenIdScan ids ? ids.findsNothing() : scan.nextPage().isEmpty();
        });
  }

  @Override
  public void define(Target target, Entity schema, @Nullable Dataset dataset) {
    if (dataset != null && schema instanceof Entity.TableSchema table) {
      layouts.of(target).requireScoreIn(table);
    }
  }

  @Override
  public boolean hasIndependentRows(Target target) {
    return true;
  }

  @Override
  public void write(List<Write> writes, List<StateChange> changes) {
    Map<Integer, String> reliedOn = new HashMap<>();
    Target last = null;
    for (Write write : writes) {
      if (!write.target().equals(last)) {
        last = write.target();
        reliedOn.computeIfAbsent(KeyNames.db(last), identities::get);
      }
    }
    run(
        redis -> {
          WrittenIds ids = new WrittenIds(writes, layouts, redis);
          idSetMarkers(redis).markNew(ids.slots());
          rowStateMarkers(redis).prepare(changes);
          redis.write(writes, ids, changes, reliedOn);
          changes.stream()
              .filter(its -> its.replacement() == null && !its.onlyCompares())
              .forEach(its -> forgetIfTarget(redis, its.id()));
        });
  }

  /** The engine removes a target's state once the target is empty and has no writer. */
  private void forgetIfTarget(RedisDeployment redis, String stateId) {
    String db = Integer.toString(settings.url().db());
    String inDb = StateFormat.id(new Target(Location.StoreKind.MYSQL, db, ""));
    if (stateId.startsWith(inDb)) {
      Target target = new Target(Location.StoreKind.MYSQL, db, stateId.substring(inDb.length()));
      idSetMarkers(redis).removeSets(target);
      new KnownLayouts(redis, settings.url().db()).forget(target);
    }
  }

  @Override
  public List<Write> differing(List<Write> writes) {
    return using(redis -> new KeyComparison(redis, layouts, time).differing(writes));
  }

  @Override
  public RowScan scan(Target target, RowScan.Scope scope) {
    RedisDeployment started = using(redis -> redis);
    RowScan scan = using(redis -> startScan(redis, target, scope));
    return () ->
        using(
            redis -> {
              // A cursor means nothing to another server, or to this one after a restart.
              if (!redis.equals(started)) {
                throw new UnavailableException("Reconnected to Redis while keys were listed");
              }
              return scan.nextPage();
            });
  }

  @Override
  public @Nullable StateDocument read(String id) {
    return read(List.of(id)).get(id);
  }

  @Override
  public Map<String, StateDocument> read(Collection<String> ids) {
    List<String> inStateHash = ids.stream().filter(id -> !RowStates.includes(id)).toList();
    return using(
        redis -> {
          Map<String, StateDocument> found = rowStates(redis).read(ids);
          if (!inStateHash.isEmpty()) {
            found.putAll(redis.read(inStateHash));
          }
          return found;
        });
  }

  @Override
  public Map<String, StateDocument> readAll(String prefix) {
    return readSome(prefix, Integer.MAX_VALUE);
  }

  @Override
  public Map<String, StateDocument> readSome(String prefix, int enough) {
    return using(
        redis -> {
          Map<String, StateDocument> found = rowStates(redis).readSome(prefix, enough);
          if (!RowStates.includes(prefix)) {
            found.putAll(redis.readAll(prefix));
          }
          return found;
        });
  }

  @Override
  public void close() {
    connections.close();
  }

  private RowScan startScan(RedisDeployment redis, Target target, RowScan.Scope scope) {
    if (!redis.hasDatabase(KeyNames.db(target))) {
      return List::of;
    }
    KeyLayout layout = layouts.of(target).layout();
    // Keys that are written as given have no prefix: everything would be the whole database.
    return scope == RowScan.Scope.EVERYTHING && !target.name().isEmpty()
        ? new LayoutScan(redis, target, layout)
        : new WrittenIdScan(redis, idSetMarkers(redis), target, layout);
  }

  private RowStates rowStates(RedisDeployment redis) {
    return new RowStates(redis, settings.url().db());
  }

  private RowStateMarkers rowStateMarkers(RedisDeployment redis) {
    return new RowStateMarkers(redis, settings.url().db());
  }

  private IdSetMarkers idSetMarkers(RedisDeployment redis) {
    return new IdSetMarkers(redis);
  }

  private void run(Consumer<RedisDeployment> call) {
    using(
        redis -> {
          call.accept(redis);
          return true;
        });
  }

  private <T extends @Nullable Object> T using(Function<RedisDeployment, T> call) {
    try {
      if (connected == null) {
        connected = connect();
      }
      return call.apply(connected);
    } catch (RejectedWritesException | StaleStateException e) {
      throw e;
    } catch (RuntimeException e) {
      // Another node may be the primary by now, and another host may know it.
      disconnect();
      connections.preferAnother();
      throw e;
    }
  }

  private RedisDeployment connect() {
    RedisConnections.Node first = connections.openFirst();
    int db = settings.url().db();
    return first.isCluster()
        ? new ClusterDeployment(
            new SlotRouter(connections, first.connection(), time), db, layouts, time)
        : new SingleNodeDeployment(first.connection(), db, layouts, time);
  }

  private void disconnect() {
    connected = null;
    connections.closeAll();
  }
}
