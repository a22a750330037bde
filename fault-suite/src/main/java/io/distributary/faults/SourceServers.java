package io.distributary.faults;

import io.distributary.harness.Stack;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The source's primary and its standby, both durable and with GTIDs. Workers reach the primary
 * through one proxy and writers through another, so that a failover can move both.
 */
final class SourceServers implements AutoCloseable {
  final TcpProxy forWorkers;
  final TcpProxy forWriters;

  private volatile MySqlServer primary = newPrimary();

  /** Null once a failover has left the former primary with commits that no other has. */
  private volatile @Nullable MySqlServer standby;

  SourceServers() {
    forWorkers = new TcpProxy(primary.port());
    forWriters = new TcpProxy(primary.port());
  }

  MySqlServer primary() {
    return primary;
  }

  /** Between seeds. A new standby needs a primary whose binlog is whole. */
  void ensureStandby() {
    if (standby == null) {
      primary.close();
      primary = newPrimary().start();
      standby = primary.startReplica();
      leadToPrimary();
    }
  }

  void awaitStandbyCaughtUp() {
    MySqlServer replica = standby;
    if (replica != null) {
      replica.replication().awaitCaughtUp(primary);
    }
  }

  /** The standby takes over once it has every commit, and the primary becomes its standby. */
  void switchOver() {
    MySqlServer former = primary;
    cutOff();
    awaitStandbyCaughtUp();
    promoteStandby();
    former.replication().demote(primary);
    standby = former;
  }

  /** The standby takes over without the commits of the last {@code lostMs}. */
  void failOverLosing(long lostMs) throws InterruptedException {
    awaitStandbyCaughtUp();
    Objects.requireNonNull(standby).replication().stop();
    Thread.sleep(lostMs);
    primary.close();
    promoteStandby();
    standby = null;
  }

  @Override
  public void close() {
    primary.close();
    Optional.ofNullable(standby).ifPresent(MySqlServer::close);
    forWorkers.close();
    forWriters.close();
  }

  private void cutOff() {
    forWorkers.refuse();
    forWriters.refuse();
    String busy =
        "SELECT ID FROM information_schema.PROCESSLIST WHERE DB IS NOT NULL AND COMMAND = 'Query'";
    Await.until("the last statements to end", () -> primary.query(busy).isEmpty());
  }

  private void promoteStandby() {
    primary = Objects.requireNonNull(standby);
    primary.replication().promote();
    leadToPrimary();
  }

  private void leadToPrimary() {
    for (TcpProxy proxy : List.of(forWorkers, forWriters)) {
      proxy.switchTo(primary.port());
      proxy.restore();
    }
  }

  private static MySqlServer newPrimary() {
    return new MySqlServer().timeZone(Stack.MYSQL_ZONE).withGtids().durable();
  }
}
