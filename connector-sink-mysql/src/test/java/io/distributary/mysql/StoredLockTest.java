package io.distributary.mysql;

import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.TimeSource;
import io.distributary.mysql.session.ReplicaSession;
import io.distributary.mysql.state.StoredLock;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StoredLockTest {
  @AutoClose private final ReplicaDatabase replica = new ReplicaDatabase();
  @AutoClose private final ReplicaSession first = session();
  @AutoClose private final ReplicaSession second = session();

  @Test
  void oneConnectionHoldsANameUntilItReleasesIt() throws SQLException {
    StoredLock held = lock(first, "a");
    assertThat(held.acquire()).isTrue();
    assertThat(lock(second, "a").acquire()).isFalse();
    assertThat(lock(second, "b").acquire()).isTrue();
    held.release();
    assertThat(lock(second, "a").acquire()).isTrue();
  }

  @Test
  void aLockEndsWithItsConnection() throws SQLException {
    assertThat(lock(first, "a").acquire()).isTrue();
    first.close();
    Await.until("the lock", lock(second, "a")::acquire);
  }

  @Test
  void aLockOfAnotherNodeEndsWithItsLeaseAndALateReleaseChangesNothing() throws SQLException {
    StoredLock late = lock(first, "a");
    assertThat(late.acquire()).isTrue();
    heldElsewhereFor(10);
    assertThat(lock(second, "a").acquire()).isFalse();
    heldElsewhereFor(600);
    assertThat(lock(second, "a").acquire()).isTrue();
    late.release();
    assertThat(late.acquire()).isFalse();
  }

  private void heldElsewhereFor(int seconds) {
    replica.sql(
        "UPDATE _distributary_state SET document=CONCAT('0 ', UNIX_TIMESTAMP()-%d, ' elsewhere')"
            .formatted(seconds));
  }

  private static StoredLock lock(ReplicaSession session, String name) {
    return session.call("connect", connection -> new StoredLock(connection, name));
  }

  private ReplicaSession session() {
    return new ReplicaSession(
        new ConnectionSettings(
            MYSQL.url(replica.db), MySqlServer.USER, MySqlServer.PASSWORD, Duration.ofMinutes(2)),
        TimeSource.SYSTEM);
  }
}
