package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.Numbers;
import io.distributary.harness.Scenario;
import io.distributary.harness.Workload;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Shards end equal to their union in all three stores. */
class ShardedDatasetsTest {
  private static final int SHARDS = 8;
  private static final int ROWS = 4_000;

  @AutoClose private final Scenario s = new Scenario();

  /** Moves, changes, adds and removes orders, none of which is ever in two shards. */
  private final class MovingOrders implements Workload {
    private final AtomicInteger nextId = new AtomicInteger(ROWS);

    @Override
    public Connection connect() throws SQLException {
      return DriverManager.getConnection(
          s.stack().mysql().url(s.database()), MySqlServer.USER, MySqlServer.PASSWORD);
    }

    @Override
    public void change(Connection connection, Random random) throws SQLException {
      int from = random.nextInt(SHARDS);
      int to = (from + 1 + random.nextInt(SHARDS - 1)) % SHARDS;
      int first = random.nextInt(ROWS);
      String some = " WHERE id BETWEEN %s AND %s".formatted(first, first + 20);
      try (Statement statement = connection.createStatement()) {
        switch (random.nextInt(10)) {
          case 0 ->
              statement.execute(
                  "INSERT INTO orders_%s VALUES (%s, 0)".formatted(to, nextId.getAndIncrement()));
          case 1 -> statement.execute("DELETE FROM orders_" + from + some + " LIMIT 1");
          case 2 -> statement.execute("UPDATE orders_" + from + " SET moves=moves+100" + some);
          default -> {
            statement.execute(
                "INSERT INTO orders_%s SELECT id, moves+1 FROM orders_%s%s FOR UPDATE"
                    .formatted(to, from, some));
            statement.execute("DELETE FROM orders_" + from + some);
          }
        }
      }
    }
  }

  @Test
  void rowsMoveBetweenEightShardsUnderLoad() {
    for (int i = 0; i < SHARDS; i++) {
      s.sql(
          "CREATE TABLE orders_%s (id INT PRIMARY KEY, moves INT)".formatted(i),
          "INSERT INTO orders_%s SELECT n, 0 FROM %s WHERE n %% %s = %1$s"
              .formatted(i, Numbers.below(ROWS), SHARDS));
    }
    try (WorkloadWriters writers =
        WorkloadWriters.start(new MovingOrders(), new Random(13), Duration.ofMillis(2))) {
      s.start("source", source("orders", "orders_*").with("topic.partitions", 3));
      s.startSinks("orders");
      writers.awaitMore(1_000);
    }
    String union = union(IntStream.range(0, SHARDS).mapToObj(i -> "SELECT * FROM orders_" + i));
    s.awaitCopies("orders", s.query(union, "id"));
    assertThat(s.history("orders").generations()).isOne();

    s.sql("TRUNCATE orders_3");
    s.awaitCopies("orders", s.query(union, "id"));
  }

  @Test
  void fiftyTenantsKeepTheirOverlappingIds() {
    List<String> tenants = new ArrayList<>();
    IntStream.range(0, 50).forEach(i -> tenants.add(createTenant(i)));
    s.start(
        "source",
        source("users", s.name("tenant_*.users")).with("dataset.users.shard.column", "tenant"));
    s.startSinks("users");
    awaitTenants(tenants);

    for (String tenant : tenants) {
      s.sql(
          "UPDATE %1$s.users SET name='%1$s' WHERE id=1".formatted(tenant),
          "DELETE FROM %s.users WHERE id=%s".formatted(tenant, 2 + tenants.indexOf(tenant) % 9));
    }
    awaitTenants(tenants);
    assertThat(s.history("users").generations()).isOne();

    s.sql("TRUNCATE " + tenants.get(7) + ".users");
    awaitTenants(tenants);
    s.sql("DROP DATABASE " + tenants.remove(0));
    tenants.add(createTenant(50));
    awaitTenants(tenants);
    s.close();
    tenants.forEach(tenant -> s.sql("DROP DATABASE " + tenant));
  }

  @Test
  void aKeyInTwoShardsIsReportedAndNotOverwritten() {
    s.sql(
        "CREATE TABLE orders_1 (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE orders_2 LIKE orders_1",
        "INSERT INTO orders_1 VALUES (770077, 1)");
    String source = s.start("source", source("orders", "orders_*"));
    s.startSinks("orders");
    s.awaitCopies("orders", s.table("orders_1"));

    s.sql("INSERT INTO orders_2 VALUES (770077, 2)", "INSERT INTO orders_1 VALUES (1, 1)");
    s.awaitCopies("orders", s.table("orders_1"));
    Await.untilAsserted(
        () -> {
          Cli status = Cli.run("status", s.stack().worker().url(), "--connector=" + source);
          assertThat(status.out())
              .contains("770077", "orders_2 both hold", "dataset.orders.shard.column");
          assertThat(status.code()).isNotZero();
          try (JMXConnector jmx = s.stack().worker().connectJmx()) {
            ObjectName bean =
                new ObjectName(
                    "io.distributary:type=dataset,connector=" + source + ",dataset=orders");
            assertThat(jmx.getMBeanServerConnection().getAttribute(bean, "WithheldRows"))
                .isEqualTo(1L);
          }
        });

    s.sql("DELETE FROM orders_1");
    s.awaitCopies("orders", s.table("orders_2"));
  }

  @Test
  void aMigrationRollsAcrossTheShards() {
    s.sql(
        "CREATE TABLE orders_1 (id INT PRIMARY KEY, note VARCHAR(5) CHARSET latin1, state ENUM('new'), code INT, day DATE)",
        "CREATE TABLE orders_2 LIKE orders_1",
        "INSERT INTO orders_1 VALUES (1, 'é', 'new', 7, '2026-03-01')",
        "INSERT INTO orders_2 VALUES (2, 'ü', 'new', 8, '2026-03-02')");
    s.start("source", source("orders", "orders_*"));
    s.startSinks("orders");
    s.awaitCopies(
        "orders", s.query("SELECT * FROM orders_1 UNION ALL SELECT * FROM orders_2", "id"));

    String migration =
        " MODIFY id BIGINT, MODIFY note VARCHAR(20) CHARSET utf8mb4, MODIFY state ENUM('new','paid'),"
            + " MODIFY code VARCHAR(20), MODIFY day DATETIME, ADD total INT NOT NULL DEFAULT 5 AFTER id";
    s.sql(
        "ALTER TABLE orders_2" + migration,
        "INSERT INTO orders_2 VALUES (5000000000, 6, 'a longer 🍣', 'paid', '0042', '2026-03-03 10:00:00')",
        "INSERT INTO orders_1 VALUES (3, 'ø', NULL, 9, NULL)");
    s.awaitCopies(
        "orders",
        s.query(
            "SELECT * FROM orders_2 UNION ALL SELECT id, NULL, note, state, code, day FROM orders_1",
            "id"));

    s.sql("ALTER TABLE orders_1" + migration);
    s.awaitCopies(
        "orders", s.query("SELECT * FROM orders_1 UNION ALL SELECT * FROM orders_2", "id"));
  }

  private Config source(String dataset, String tables) {
    return s.source()
        .with("datasets", dataset)
        .with("dataset." + dataset + ".table", tables)
        .with("heartbeat.interval.ms", 500);
  }

  private String createTenant(int number) {
    String db = s.name("tenant_" + number);
    s.sql(
        "CREATE DATABASE " + db,
        "CREATE TABLE " + db + ".users (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE)",
        "INSERT INTO " + db + ".users SELECT n, CONCAT('user ', n) FROM " + Numbers.below(100));
    return db;
  }

  private void awaitTenants(List<String> tenants) {
    String union =
        union(tenants.stream().map("SELECT *, '%1$s.users' tenant FROM %1$s.users"::formatted));
    s.awaitCopies("users", s.query(union, "id", "tenant"));
  }

  private static String union(Stream<String> selects) {
    return selects.collect(Collectors.joining(" UNION ALL "));
  }
}
