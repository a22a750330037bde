package io.distributary.sink.replica;

import io.distributary.base.Backoff;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.sink.metrics.OutageTimer;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.DisplacedRows;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.Shapes;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.TargetColumns;
import io.distributary.sink.store.Write;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A store without transient failures: each call is repeated until it ends in some other way. */
final class RetryingStore implements Store {
  private static final Logger log = LoggerFactory.getLogger(RetryingStore.class);
  private static final long LOG_INTERVAL_MS = 30_000;

  private final Store store;
  private final OutageTimer outages;
  private final TimeSource time;
  private volatile boolean closed;

  RetryingStore(Store store, OutageTimer outages, TimeSource time) {
    this.time = time;
    this.store = store;
    this.outages = outages;
  }

  private <T> T call(Supplier<T> call) {
    Backoff backoff = Backoff.forOutage(time);
    long logAtMs = 0;
    try {
      while (!closed) {
        try {
          T result = call.get();
          if (outages.isOngoing()) {
            log.info("The store is back after {} ms", outages.presentMs());
          }
          return result;
        } catch (UnavailableException e) {
          outages.begin();
          if (outages.presentMs() >= logAtMs && !closed) {
            log.warn("The store is unavailable; retrying until it is back: {}", e.getMessage());
            logAtMs += LOG_INTERVAL_MS;
          }
          time.sleep(backoff.nextDelayMs());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      outages.end();
    }
    throw new CancellationException("The task is stopping");
  }

  private void run(Runnable call) {
    call(
        () -> {
          call.run();
          return true;
        });
  }

  @Override
  public void checkAccess() {
    run(store::checkAccess);
  }

  @Override
  public Target resolve(Location location, String name) {
    return call(() -> store.resolve(location, name));
  }

  @Override
  public Target resolve(Location location, String name, String topic) {
    return call(() -> store.resolve(location, name, topic));
  }

  @Override
  public boolean writesByKeyOnly() {
    return store.writesByKeyOnly();
  }

  @Override
  public void requireWritable(Target target) {
    run(() -> store.requireWritable(target));
  }

  @Override
  public void forgetTargetsExcept(Set<Target> inUse) {
    store.forgetTargetsExcept(inUse);
  }

  @Override
  public void admit(Target target, Dataset dataset) {
    run(() -> store.admit(target, dataset));
  }

  @Override
  public Map<Target, String> identify(Collection<Target> targets) {
    return call(() -> store.identify(targets));
  }

  @Override
  public TargetColumns columns(Target target) {
    return call(() -> store.columns(target));
  }

  @Override
  public boolean isEmpty(Target target) {
    return call(() -> store.isEmpty(target));
  }

  @Override
  public void define(Target target, Entity schema, @Nullable Dataset dataset) {
    run(() -> store.define(target, schema, dataset));
  }

  @Override
  public void follow(Target target, Entity schema, DatasetPartition partition) {
    run(() -> store.follow(target, schema, partition));
  }

  @Override
  public void complete(Target target, DatasetPartition partition) {
    run(() -> store.complete(target, partition));
  }

  @Override
  public void follow(Target target, Entity schema, DatasetPartition partition, Reach reach) {
    run(() -> store.follow(target, schema, partition, reach));
  }

  @Override
  public @Nullable String shape(Target target) {
    return store.shape(target);
  }

  @Override
  public boolean needsRebuild(Target target) {
    return store.needsRebuild(target);
  }

  @Override
  public void beginRebuild(Target target, Shapes shapes) {
    run(() -> store.beginRebuild(target, shapes));
  }

  @Override
  public boolean useShapes(Target target, Shapes shapes) {
    return call(() -> store.useShapes(target, shapes));
  }

  @Override
  public boolean finishRebuild(Target target, Shapes shapes, Permit permit) {
    return call(() -> store.finishRebuild(target, shapes, permit));
  }

  @Override
  public void reshapeInPlace(Target target, String from) {
    run(() -> store.reshapeInPlace(target, from));
  }

  @Override
  public boolean hasIndependentRows(Target target) {
    return call(() -> store.hasIndependentRows(target));
  }

  @Override
  public void write(List<Write> writes, List<StateChange> changes) {
    run(() -> store.write(writes, changes));
  }

  @Override
  public List<Write> differing(List<Write> writes) {
    return call(() -> store.differing(writes));
  }

  @Override
  public RowScan scan(Target target, RowScan.Scope scope) {
    return new RowScan() {
      private @Nullable RowScan scan;

      @Override
      public List<RowName> nextPage() {
        return call(
            () -> {
              try {
                if (scan == null) {
                  scan = store.scan(target, scope);
                }
                return scan.nextPage();
              } catch (UnavailableException e) {
                close();
                throw e;
              }
            });
      }

      @Override
      public void close() {
        RowScan open = scan;
        scan = null;
        try {
          if (open != null) {
            open.close();
          }
        } catch (UnavailableException e) {
          log.debug("Left a scan for the store to drop: {}", e.getMessage());
        }
      }
    };
  }

  @Override
  public DisplacedRows displacedRows(String targetIdentity, Dataset dataset) {
    return call(() -> store.displacedRows(targetIdentity, dataset));
  }

  @Override
  public void forgetDisplaced(
      String targetIdentity, Dataset dataset, Predicate<String> isGone, StateChange leaseCheck) {
    run(() -> store.forgetDisplaced(targetIdentity, dataset, isGone, leaseCheck));
  }

  @Override
  public @Nullable StateDocument read(String id) {
    return call(() -> Optional.ofNullable(store.read(id))).orElse(null);
  }

  @Override
  public Map<String, StateDocument> readAll(String prefix) {
    return call(() -> store.readAll(prefix));
  }

  @Override
  public Map<String, StateDocument> read(Collection<String> ids) {
    return call(() -> store.read(ids));
  }

  @Override
  public Map<String, StateDocument> readSome(String prefix, int enough) {
    return call(() -> store.readSome(prefix, enough));
  }

  /** The calls cannot be repeated, so the task must read its records again. */
  @Override
  public void writeTogether(Runnable calls) {
    try {
      store.writeTogether(calls);
    } catch (UnavailableException e) {
      throw new StaleStateException(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void whenCommitted(Runnable action) {
    store.whenCommitted(action);
  }

  @Override
  public void makeVisible(Target target) {
    run(() -> store.makeVisible(target));
  }

  @Override
  public boolean writesAtomically() {
    return call(store::writesAtomically);
  }

  @Override
  public void close() {
    closed = true;
    store.close();
  }
}
