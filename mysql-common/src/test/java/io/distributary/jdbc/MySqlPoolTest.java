package io.distributary.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.base.ConnectionSettings;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MySqlPoolTest {
  /** An interrupt races with the pool's own threads, so one try may miss a leak. */
  private static final int TRIES = 20;

  @Test
  void anInterruptedThreadStillClosesTheConnectionsInUse() throws SQLException {
    try (MySqlServer server = new MySqlServer().start()) {
      server.execute("CREATE DATABASE pooled");
      ConnectionSettings settings =
          new ConnectionSettings(
              server.url("pooled"), MySqlServer.USER, MySqlServer.PASSWORD, Duration.ofSeconds(60));
      List<Connection> borrowed = new ArrayList<>();
      for (int n = 0; n < TRIES; n++) {
        MySqlPool pool = new MySqlPool(settings, "test", 1, Map.of());
        borrowed.add(pool.connection());
        Thread.currentThread().interrupt();
        pool.close();
        assertThat(Thread.interrupted()).as("the interrupt is kept").isTrue();
      }
      Await.until(
          "the connections to end",
          () ->
              server
                  .query("SELECT ID FROM information_schema.PROCESSLIST WHERE DB='pooled'")
                  .isEmpty());
      for (Connection connection : borrowed) {
        assertThat(connection.isValid(1)).isFalse();
      }
    }
  }
}
