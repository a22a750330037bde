package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Datasets whose key is not their table's primary key. */
class ChosenKeysTest {
  private static final String USERS =
      "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE, team INT NOT NULL, v INT, note TEXT, tag INT,"
          + " FOREIGN KEY (team) REFERENCES teams (id) ON DELETE CASCADE ON UPDATE CASCADE)";
  private static final String TEAMS = "CREATE TABLE teams (id INT PRIMARY KEY)";

  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void aUniqueKeyStandsInForThePrimaryKey(String capture) {
    f.sql(
        "CREATE TABLE t (n INT UNIQUE, a INT NOT NULL, b VARCHAR(9) NOT NULL, v INT, UNIQUE KEY `z z` (b, a DESC))",
        IntStream.range(0, 500)
            .mapToObj(i -> "(NULL, %s, 'b%s', 0)".formatted(i, i % 3))
            .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
    if (capture.equals("table")) {
      f.installTriggers();
    }
    assertThat(f.validate()).isEmpty();
    ModelReplica replica = f.startAndReplicate();
    f.sql(
        "ALTER TABLE t ADD UNIQUE KEY a (a)",
        "SET binlog_row_image=MINIMAL",
        "UPDATE t SET v=1 WHERE a<5",
        "UPDATE t SET b='B1' WHERE a=1",
        "DELETE FROM t WHERE a=2");
    awaitEqual(replica, "CONCAT(a,':',b)");
    f.requireNoDoubt(replica);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "email            | email                         | FULL",
        "email            | email                         | MINIMAL",
        "(`team`, ID)     | CONCAT(id,':',team)           | FULL",
        "id, team         | CONCAT(id,':',team)           | MINIMAL",
        "team, email      | CONCAT(email,':',team)        | MINIMAL"
      })
  void randomWritesSwapsAndCascadesLeaveNoOldKeyAndCostNoSnapshot(
      String key, String keyText, String image) {
    f.sql(TEAMS, USERS, "INSERT INTO teams VALUES (0),(1),(2),(3),(4)");
    ModelReplica replica = f.with("dataset.t.key", key).startAndReplicate();
    replica.awaitCaughtUp();
    Random random = new Random(keyText.hashCode());
    for (int round = 0; round < 6; round++) {
      List<String> writes = new ArrayList<>(List.of("SET binlog_row_image=" + image));
      for (int i = 0; i < 60; i++) {
        writes.addAll(randomWrite(random));
      }
      f.sql(writes.toArray(String[]::new));
      awaitEqual(replica, keyText);
    }
    f.requireNoDoubt(replica);
  }

  @Test
  void minimalImagesFromAnOutageCostASnapshotOnlyIfAKeyWasLost() {
    f.sql(
        TEAMS,
        USERS,
        "INSERT INTO teams VALUES (1)",
        "INSERT INTO t (id, email, team, v) VALUES (1,'a',1,0), (2,'b',1,0)");
    RunningTask task = f.with("dataset.t.key", "email").start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.close();
    f.sql("SET binlog_row_image=MINIMAL", "UPDATE t SET v=1");
    task = f.start();
    awaitEqual(replica, "email");
    f.requireNoDoubt(replica);
    task.close();
    f.sql("SET binlog_row_image=MINIMAL", "UPDATE t SET email='c' WHERE id=1");
    f.start();
    awaitEqual(replica, "email");
  }

  @Test
  void aListedDatasetNeedsNoQueryAndAViewTakesTheKeyToo() {
    f.sql(
        TEAMS,
        USERS,
        "INSERT INTO teams VALUES (1)",
        "INSERT INTO t (id, email, team, v) VALUES (1,'a',1,5)");
    f.with("datasets", "t, by_email, doubled")
        .with("dataset.t.key", "id,team")
        .with("dataset.by_email.table", "t")
        .with("dataset.by_email.key", "email")
        .with("dataset.doubled.table", "t")
        .with("dataset.doubled.key", "email")
        .with("dataset.doubled.query", "SELECT email address, 2*v v FROM t");
    assertThat(f.validate()).isEmpty();
    ModelReplica table = f.startAndReplicate();
    ModelReplica byEmail = f.replica("by_email");
    ModelReplica view = f.replica("doubled");
    view.awaitSnapshots(1);
    f.sql("UPDATE t SET email='b', v=6");
    table.awaitAsserted(() -> assertThat(table.field("v")).isEqualTo(Map.of("1:1", "6")));
    byEmail.awaitAsserted(() -> assertThat(byEmail.field("v")).isEqualTo(Map.of("b", "6")));
    view.awaitAsserted(() -> assertThat(view.field("v")).isEqualTo(Map.of("b", "12")));
    assertThat(byEmail.rows().get("b").location().toString()).contains("by_email");
  }

  @Test
  void aKeyThatCannotServeIsRefusedWithItsCause() {
    f.sql(TEAMS, USERS, "ALTER TABLE t MODIFY note TEXT NOT NULL");
    Map.of(
            "team", "include [id] or [email]",
            "id,tag", "tag of " + f.name + ".t may be NULL",
            "id,note", "too large for a key",
            "mail", "has no column mail")
        .forEach(
            (key, cause) ->
                assertThat(f.with("dataset.t.key", key).validate().get("dataset.t.key"))
                    .contains(cause));
    f.with("dataset.t.key", "email").with("dataset.teams.key", "id");
    assertThat(f.validate().get("dataset.teams.key")).contains("there is no dataset teams");
  }

  private static List<String> randomWrite(Random random) {
    int id = random.nextInt(20);
    int other = random.nextInt(20);
    int team = random.nextInt(8);
    String email = "'" + "eE".charAt(random.nextInt(2)) + other + "'";
    String where = " WHERE id=" + id;
    return switch (random.nextInt(12)) {
      case 0, 1, 2 ->
          List.of(
              "INSERT IGNORE INTO t (id, email, team, v) VALUES (%s,%s,%s,0)"
                  .formatted(id, email, team));
      case 3 -> List.of("UPDATE t SET v=v+1" + where);
      case 4 -> List.of("UPDATE IGNORE t SET email=" + email + where);
      case 5 -> List.of("UPDATE IGNORE t SET team=" + team + where);
      case 6 -> List.of("UPDATE IGNORE t SET id=" + other + where);
      case 7 -> List.of("DELETE FROM t" + where);
      case 8 -> List.of("UPDATE IGNORE teams SET id=%s WHERE id=%s".formatted(team, id % 8));
      case 9 ->
          List.of("DELETE FROM teams WHERE id=" + team, "INSERT INTO teams VALUES (" + team + ")");
      default ->
          List.of(
              "BEGIN",
              "UPDATE t SET email='swap' WHERE email='e%s'".formatted(id),
              "UPDATE t SET email='e%s' WHERE email=%s".formatted(id, email),
              "UPDATE t SET email=%s WHERE email='swap'".formatted(email),
              "COMMIT");
    };
  }

  private void awaitEqual(ModelReplica replica, String keyText) {
    f.awaitEqual(replica, "v", "SELECT %s, v FROM %s.t".formatted(keyText, f.name));
  }
}
