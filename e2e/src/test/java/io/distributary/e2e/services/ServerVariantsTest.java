package io.distributary.e2e.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlFlavor;
import io.distributary.sandbox.MySqlServer;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Servers that the sandbox cannot run, played by MariaDB behind a proxy as their docs say. */
class ServerVariantsTest {
  private static final Pattern EXPLICIT_LOCKS =
      Pattern.compile("(?i)\\b(GET_LOCK|RELEASE_LOCK|LOCK TABLES?|SERIALIZABLE)\\b");

  // The strict mode also forbids writes to a table without a primary key.
  @AutoClose
  private static final MySqlServer SERVER =
      new MySqlServer(MySqlFlavor.MARIADB, "--innodb-force-primary-key=ON").start();

  @AutoClose private final Scenario scenario = new Scenario();
  private final String shop = scenario.name("shop");
  private final String copy = scenario.name("copy");

  @BeforeEach
  void createTable() {
    SERVER.execute("CREATE DATABASE " + shop, "CREATE DATABASE " + copy);
    sql("CREATE TABLE %s.t (id INT PRIMARY KEY, v INT, KEY (v))", "INSERT INTO %s.t VALUES (1, 1)");
  }

  @Test
  void aBinlogInInnoDbIsRefusedInValidationAndWhenItComesAboutLater() {
    AtomicReference<String> engine = new AtomicReference<>("innodb");
    try (RewritingProxy mariaDb12 =
        new RewritingProxy(
            SERVER, sql -> withVariable(sql, "binlog_storage_engine", engine.get()))) {
      Config source = scenario.source("t").with("connection.url", mariaDb12.url(shop));
      assertThat(scenario.connect().validate(source).get("capture"))
          .contains("without binlog_storage_engine", "capture=table");
      assertThat(scenario.connect().validate(source.with("capture", "none"))).isEmpty();

      engine.set("");
      String connector = scenario.start("source", source);
      Await.untilAsserted(
          () -> assertThat(scenario.topics().values(scenario.topic("t"))).isNotEmpty());
      engine.set("innodb");
      assertThat(scenario.connect().awaitFailure(connector)).contains("binlog_storage_engine");
    }
  }

  /** Percona XtraDB Cluster forbids named locks, as some releases of MariaDB's Galera do. */
  @ParameterizedTest
  @CsvSource({"pxc_strict_mode, ENFORCING", "wsrep_on, ON"})
  void aClusterWithoutNamedLocksServesAsSourceAndAsCopy(String variable, String value) {
    try (RewritingProxy cluster =
        new RewritingProxy(
            SERVER, sql -> refusing(withVariable(sql, variable, value), EXPLICIT_LOCKS))) {
      scenario.start("source", scenario.source("t").with("connection.url", cluster.url(shop)));
      scenario.start(
          "mysql", scenario.sink(TargetStore.MYSQL, "t").with("connection.url", cluster.url(copy)));
      awaitCopy();
      sql("ALTER TABLE %s.t ADD w TEXT", "INSERT INTO %s.t VALUES (2, 2, 'new')");
      awaitCopy();
    }
  }

  @Test
  void whateverElseTheStrictModeForbidsIsNamed() {
    Pattern prepare = Pattern.compile("^PREPARE");
    try (RewritingProxy cluster = new RewritingProxy(SERVER, sql -> refusing(sql, prepare))) {
      Config sink = scenario.sink(TargetStore.MYSQL, "t").with("connection.url", cluster.url(copy));
      assertThat(scenario.connect().validate(sink).get("connection.url"))
          .contains("pxc_strict_mode forbids this", "Percona-XtraDB-Cluster prohibits");
    }
  }

  private static String withVariable(String sql, String name, String value) {
    String variables =
        "SELECT * FROM (SELECT LOWER(variable_name) Variable_name, variable_value"
            + " FROM information_schema.global_variables WHERE variable_name<>'%1$s'"
            + " UNION ALL SELECT '%1$s', '%2$s') v WHERE";
    return sql.replace("SHOW GLOBAL VARIABLES WHERE", variables.formatted(name, value));
  }

  private static String refusing(String sql, Pattern forbidden) {
    Matcher found = forbidden.matcher(sql);
    String refusal =
        "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO=1105, MESSAGE_TEXT='Percona-XtraDB-Cluster"
            + " prohibits use of %s with pxc_strict_mode = ENFORCING'";
    return found.find() ? refusal.formatted(found.group()) : sql;
  }

  private void awaitCopy() {
    Await.untilAsserted(
        () -> {
          scenario.connectors().forEach(scenario.connect()::requireNoFailure);
          MySqlRows.table(SERVER, shop, "t").requireEqual(MySqlRows.table(SERVER, copy, "t"));
        });
  }

  private void sql(String... statements) {
    for (String statement : statements) {
      SERVER.execute(statement.formatted(shop));
    }
  }
}
