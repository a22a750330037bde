package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.ScriptRunner;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables without a primary key, and keys of the user's choice, reach all three stores. */
class TableKeysTest {
  @AutoClose private final Scenario s = new Scenario();

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void aWildcardCopiesTablesWithAUniqueKeyOrNone(String capture) {
    s.sql(
        "CREATE TABLE members (team INT NOT NULL, login VARCHAR(40) NOT NULL, role INT, UNIQUE (team, login))",
        "INSERT INTO members VALUES (1,'ann',1), (1,'bo',NULL)",
        "CREATE TABLE log (n INT, tag VARCHAR(9), line MEDIUMTEXT, raw BLOB, ratio FLOAT, doc JSON, at DATETIME(3))",
        "INSERT INTO log (n, tag) VALUES (1,'a'), (1,'a'), (1,'a'), (1,'A'), (1,'a '), (2,NULL), (2,NULL)",
        "INSERT INTO log VALUES (3,'',REPEAT('é',50000),X'00FF',0.1,'{\"a\": 1}','2026-03-01 10:00:00.1')",
        "INSERT INTO log SELECT * FROM log WHERE n=3");
    Config source = s.source("*").with("capture", capture).with("topic.partitions", 2);
    if (capture.equals("table")) {
      new ScriptRunner(s.stack().mysql())
          .follow(Cli.print("triggers", source.with("name", s.name("source")).saved()));
    }
    s.start("source", source);
    s.history("log");
    s.startSinks("members", "log");
    s.awaitCopies("members");
    s.awaitCopies("log");

    s.sql(
        "UPDATE members SET team=2 WHERE login='ann'",
        "DELETE FROM log WHERE n=1 LIMIT 2",
        "INSERT INTO log (n) VALUES (2), (2)",
        "UPDATE log SET doc='{\"a\": 2}' WHERE n=3 LIMIT 1",
        "UPDATE log SET raw=X'01', ratio=1e-30 WHERE n=2 LIMIT 1");
    s.awaitCopies("members");
    s.awaitCopies("log");
    assertThat(s.history("log").generations()).isOne();
    assertThat(s.stack().mysql().query("SELECT * FROM " + s.copyDatabase() + ".log"))
        .hasSize(9)
        .allMatch(row -> row.size() == 7);
  }

  @Test
  void copiesFollowDdlThatAddsOrDropsAKey() {
    s.sql("CREATE TABLE t (id INT NOT NULL, v INT)", "INSERT INTO t VALUES (1,0), (2,0)");
    s.start("source", s.source("t"));
    s.startSinks("t");
    s.awaitCopies("t");
    for (String statements :
        List.of(
            "ALTER TABLE t ADD UNIQUE u (id)",
            "ALTER TABLE t DROP INDEX u; INSERT INTO t SELECT * FROM t",
            "ALTER TABLE t ADD serial INT AUTO_INCREMENT PRIMARY KEY",
            "ALTER TABLE t DROP serial")) {
      s.sql(statements.split("; ", -1));
      s.sql("UPDATE t SET v=v+1");
      s.awaitCopies("t");
    }
  }

  @Test
  void aChosenKeyFollowsSwapsUnderMinimalRowImages() {
    s.sql(
        "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE, v INT)",
        "INSERT INTO users VALUES (1,'a',1), (2,'b',2), (3,'c',3)");
    s.start(
        "source",
        s.source("users").with("dataset.users.key", "email").with("heartbeat.interval.ms", 500));
    s.startSinks("users");
    s.history("users");
    s.sql(
        "SET binlog_row_image=MINIMAL",
        "BEGIN",
        "UPDATE users SET email='' WHERE id=1",
        "UPDATE users SET email='a' WHERE id=2",
        "UPDATE users SET email='B' WHERE id=1",
        "DELETE FROM users WHERE id=3",
        "COMMIT");
    s.awaitCopies("users", s.query("SELECT * FROM users", "email"));
    assertThat(s.history("users").generations()).isOne();
  }
}
