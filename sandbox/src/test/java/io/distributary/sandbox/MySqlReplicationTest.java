package io.distributary.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MySqlReplicationTest {
  private static final String ROWS_AND_ROLE = "SELECT COUNT(*), @@read_only + 0 FROM d.t";

  @Test
  void aReplicaPausesCatchesUpAndSwapsRolesWithItsPrimary() {
    try (MySqlServer first = new MySqlServer().withGtids().durable().start();
        MySqlServer second = first.startReplica()) {
      first.execute("CREATE DATABASE d", "CREATE TABLE d.t (id INT PRIMARY KEY)");
      second.replication().awaitCaughtUp(first);
      second.replication().stop();
      first.execute("INSERT INTO d.t VALUES (1)");
      assertThat(second.query(ROWS_AND_ROLE)).containsExactly(List.of("0", "1"));
      second.replication().resume();
      second.replication().awaitCaughtUp(first);

      second.replication().promote();
      first.replication().demote(second);
      second.execute("INSERT INTO d.t VALUES (2)");
      first.replication().awaitCaughtUp(second);
      assertThat(first.query(ROWS_AND_ROLE)).containsExactly(List.of("2", "1"));
      assertThat(second.query(ROWS_AND_ROLE)).containsExactly(List.of("2", "0"));
    }
  }
}
