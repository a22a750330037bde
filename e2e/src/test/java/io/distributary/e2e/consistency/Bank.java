package io.distributary.e2e.consistency;

import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.Workload;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;

/**
 * Owners, their accounts and those accounts' deposits. Money moves between any two rows, and an
 * owner that leaves takes its rows along by cascade, after its money has gone to owner 0.
 */
final class Bank implements Workload {
  static final String VIEW = "wealth";
  static final List<String> DATASETS = List.of("owners", "accounts", "deposits", VIEW);
  static final int OWNERS = 5;
  static final long TOTAL = 1_000_000;

  private static final String WEALTH =
      "SELECT o.id, o.money + COALESCE((SELECT SUM(a.money) FROM accounts a WHERE a.parent = o.id), 0)"
          + " + COALESCE((SELECT SUM(d.money) FROM deposits d WHERE d.owner = o.id), 0) money FROM owners o";

  volatile boolean cascades = true;
  private final Scenario scenario;

  Bank(Scenario scenario) {
    this.scenario = scenario;
    scenario.sql(
        "CREATE TABLE owners (id INT PRIMARY KEY, money BIGINT)",
        "CREATE TABLE accounts (id INT PRIMARY KEY, parent INT, money BIGINT, FOREIGN KEY (parent) REFERENCES owners (id) ON DELETE CASCADE)",
        "CREATE TABLE deposits (id INT PRIMARY KEY, parent INT, owner INT, money BIGINT, KEY (owner), FOREIGN KEY (parent) REFERENCES accounts (id) ON DELETE CASCADE)",
        "INSERT INTO owners VALUES (0, " + TOTAL + ")");
  }

  /** Each row has two children. */
  static int idsOf(String dataset) {
    return dataset.equals(VIEW) ? OWNERS : OWNERS << DATASETS.indexOf(dataset);
  }

  Config source() {
    return scenario
        .source("owners", "accounts", "deposits")
        .with("datasets", VIEW)
        .with("dataset.wealth.table", "owners")
        .with("dataset.wealth.query", WEALTH)
        .with("dataset.wealth.watch", "accounts.parent=owners.id, deposits.owner=owners.id");
  }

  @Override
  public Connection connect() throws SQLException {
    return scenario.stack().mysql().connect(scenario.database());
  }

  @Override
  public void change(Connection connection, Random random) throws SQLException {
    int owner = random.nextInt(1, OWNERS);
    try (Statement sql = connection.createStatement()) {
      // Writers take turns, which keeps the workload itself simple and free of deadlocks.
      sql.execute("SELECT id FROM owners WHERE id = 0 FOR UPDATE");
      int kind = random.nextInt(20);
      if (kind == 0 && cascades) {
        close(sql, owner);
      } else if (kind <= 3) {
        open(sql, owner);
      } else {
        int amount = random.nextInt(1, 1_000);
        add(sql, random, amount);
        add(sql, random, -amount);
      }
    }
  }

  private static void add(Statement sql, Random random, int amount) throws SQLException {
    String table = DATASETS.get(random.nextInt(3));
    String update = "UPDATE %s SET money = money + %d WHERE id = %d";
    if (sql.executeUpdate(update.formatted(table, amount, random.nextInt(idsOf(table)))) == 0) {
      sql.executeUpdate(update.formatted("owners", amount, 0));
    }
  }

  private static void open(Statement sql, int owner) throws SQLException {
    sql.execute("INSERT IGNORE INTO owners VALUES (%d, 0)".formatted(owner));
    for (int account = 2 * owner; account < 2 * owner + 2; account++) {
      sql.execute("INSERT IGNORE INTO accounts VALUES (%d, %d, 0)".formatted(account, owner));
      sql.execute(
          "INSERT IGNORE INTO deposits VALUES (%1$d*2, %1$d, %2$d, 0), (%1$d*2+1, %1$d, %2$d, 0)"
              .formatted(account, owner));
    }
  }

  private static void close(Statement sql, int owner) throws SQLException {
    long money = 0;
    for (String rows :
        List.of("owners WHERE id", "accounts WHERE parent", "deposits WHERE owner")) {
      for (ResultSet row =
              sql.executeQuery("SELECT money FROM " + rows + " = " + owner + " FOR UPDATE");
          row.next(); ) {
        money += row.getLong(1);
      }
    }
    sql.execute("DELETE FROM owners WHERE id = " + owner);
    sql.execute("UPDATE owners SET money = money + " + money + " WHERE id = 0");
  }
}
