package io.distributary.bench.endtoend;

import io.distributary.bench.Polling;
import io.distributary.bench.endtoend.EndToEndOptions.Contender;
import io.distributary.bench.endtoend.SysbenchPrimary.Contents;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** A contender that keeps a copy of sysbench's tables, on a MariaDB of its own. */
abstract class Replicator {
  final String name;
  final SysbenchTables copy;

  Replicator(String name, CaseServers servers, String... serverOptions) {
    this.name = name;
    this.copy =
        servers.closeLater(
            new SysbenchTables(servers.mariaDb("the target of " + name, serverOptions)));
  }

  /** Those of the chosen contenders that keep a copy, in the order of their turns. */
  static List<Contender> among(EndToEndOptions options) {
    return options.contenders.stream().filter(its -> its != Contender.DEBEZIUM).sorted().toList();
  }

  static Replicator of(Contender contender, CaseServers servers, SysbenchPrimary primary) {
    return switch (contender) {
      case OURS -> new OurPipeline(servers, primary);
      case NATIVE -> new NativeReplication(servers, primary);
      case CHAIN -> new DebeziumChain(servers, primary);
      case DEBEZIUM -> throw new IllegalArgumentException("Debezium alone keeps no copy");
    };
  }

  /** Readies the target for a first copy. */
  abstract void prepare();

  /** Begins the first copy, and goes on with the changes after it. */
  abstract void start();

  /** Returns once it reads and writes no more. */
  abstract void stop();

  abstract void resume();

  /** Undoes {@link #start}, apart from the rows in the target. */
  abstract void remove();

  abstract void requireNoFailure();

  abstract Optional<ConnectWorker> worker();

  /** Leaves it stopped with an equal copy, and its worker new. */
  final void makeCopy(SysbenchPrimary primary) {
    prepare();
    start();
    awaitEqual(primary.markedContents());
    // This change cannot be part of the snapshot, so a resume will not take that again.
    awaitEqual(primary.markedContents());
    stop();
    worker()
        .ifPresent(
            worker -> {
              worker.stopOrKill();
              worker.start();
              CaseServers.announce("the new worker of " + name, worker);
            });
  }

  final void awaitMark(int mark) {
    Polling.await(
        name,
        Polling.PAUSE_MS,
        () -> copy.lowestMark(SysbenchTables.NAMES) >= mark,
        this::requireNoFailure);
  }

  /**
   * Returns the {@code nanoTime} at which the copy was found equal. Marks are cheap to poll, but a
   * writer that reorders rows may bring them early, so only the checksum decides.
   */
  final long awaitEqual(Contents expected) {
    awaitMark(expected.mark());
    AtomicLong readAt = new AtomicLong();
    Await.until(
        "the copy of " + name + " to equal the primary",
        () -> {
          readAt.set(System.nanoTime());
          return copy.checksum().equals(expected.checksum());
        });
    return readAt.get();
  }
}
