package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.MySqlReplication;
import java.util.Optional;

/** MariaDB's own parallel replication. Its first copy replays the primary's whole binlog. */
final class NativeReplication extends Replicator {
  static final String NAME = "native";

  private final SysbenchPrimary primary;
  private final MySqlReplication replication;

  NativeReplication(CaseServers servers, SysbenchPrimary primary) {
    super(
        NAME,
        servers,
        "--slave-parallel-threads=4",
        // The other contenders' targets log what they are sent, too.
        "--log-slave-updates=ON",
        "--replicate-wild-do-table=" + DATABASE + ".%");
    this.primary = primary;
    this.replication = copy.server.replication();
  }

  @Override
  void prepare() {
    copy.execute("DROP DATABASE IF EXISTS " + DATABASE);
  }

  @Override
  void start() {
    replication.follow(primary.server);
  }

  @Override
  void stop() {
    replication.stop();
  }

  @Override
  void resume() {
    replication.resume();
  }

  @Override
  void remove() {
    replication.promote();
  }

  @Override
  void requireNoFailure() {
    replication.requireNoFailure();
  }

  @Override
  Optional<ConnectWorker> worker() {
    return Optional.empty();
  }
}
