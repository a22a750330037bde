package io.distributary.harness;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * Three tables and random changes to them. A write that a copy lost shows only until its row is
 * written again, so beside a few hot keys there are many that are rarely touched.
 *
 * @param rows how many rows each table starts with
 */
public record RandomWorkload(MySqlServer server, String database, int rows) implements Workload {
  /** A numeric key. */
  public static final String ACCOUNTS = "accounts";

  /** A composite key that ignores letter case. */
  public static final String ITEMS = "items";

  /** A string key. */
  public static final String LEDGER = "ledger";

  public static final List<String> TABLES = List.of(ACCOUNTS, ITEMS, LEDGER);

  private static final int HOT_KEYS = 4;
  private static final List<String> SHOPS =
      List.of("north", "a:b", "a", "b\\:", "東京", "it's", "x y", "7");

  private record RandomChange(String sql, List<?> values) {
    static RandomChange of(String sql, Object... values) {
      return new RandomChange(sql, List.of(values));
    }

    void bind(PreparedStatement statement) throws SQLException {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i));
      }
    }
  }

  /** Creates and fills the tables in the database, which exists. */
  public RandomWorkload create(Random random) {
    server.execute(
        "USE " + database,
        "CREATE TABLE accounts (id BIGINT PRIMARY KEY, owner VARCHAR(40), balance DECIMAL(14,2),"
            + " changes INT DEFAULT 0, seen DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6)"
            + " ON UPDATE CURRENT_TIMESTAMP(6))",
        "CREATE TABLE items (shop VARCHAR(20) COLLATE utf8mb4_general_ci, line INT, quantity INT,"
            + " detail JSON, PRIMARY KEY (shop, line))",
        "CREATE TABLE ledger (code VARCHAR(40) PRIMARY KEY, account BIGINT, amount DECIMAL(12,2),"
            + " KEY (account))");
    fill(row -> putAccount(2 * row, random));
    fill(row -> putItem(2 * row, random));
    fill(row -> putEntry(2 * row, random));
    return this;
  }

  @Override
  public Connection connect() throws SQLException {
    return server.connect(database);
  }

  @Override
  public void change(Connection connection, Random random) throws SQLException {
    RandomChange change = draw(random);
    try (PreparedStatement statement = connection.prepareStatement(change.sql())) {
      change.bind(statement);
      statement.execute();
    }
  }

  private RandomChange draw(Random random) {
    int key = random.nextInt(5) == 0 ? random.nextInt(HOT_KEYS) : random.nextInt(2 * rows);
    int other = random.nextInt(2 * rows);
    String item = " WHERE shop = ? AND line = ?";
    return switch (random.nextInt(18)) {
      case 0, 1, 2 -> putAccount(key, random);
      case 3 -> RandomChange.of("DELETE FROM accounts WHERE id = ?", key);
      case 4 -> RandomChange.of("UPDATE IGNORE accounts SET id = ? WHERE id = ?", other, key);
      case 5 ->
          RandomChange.of(
              "UPDATE accounts SET changes = changes + 1, owner = NULL WHERE id BETWEEN ? AND ?",
              key,
              key + 6);
      case 6, 7, 8 -> putItem(key, random);
      case 9 -> RandomChange.of("DELETE FROM items" + item, shop(key), line(key));
      case 10 ->
          RandomChange.of(
              "UPDATE IGNORE items SET shop = ?, line = ?" + item,
              shop(other),
              line(other),
              shop(key),
              line(key));
      case 11 ->
          RandomChange.of("UPDATE items SET shop = UPPER(shop)" + item, shop(key), line(key));
      case 12, 13, 14 -> putEntry(key, random);
      case 15 -> RandomChange.of("DELETE FROM ledger WHERE account = ?", other);
      case 16 -> RandomChange.of("DELETE FROM ledger WHERE code = ?", code(key));
      default ->
          RandomChange.of(
              "UPDATE IGNORE ledger SET code = ? WHERE code = ?", code(other), code(key));
    };
  }

  private static RandomChange putAccount(int key, Random random) {
    return RandomChange.of(
        "INSERT INTO accounts (id, owner, balance) VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE"
            + " owner = VALUES(owner), balance = balance + VALUES(balance), changes = changes + 1",
        key,
        "Zoë \"" + random.nextInt(1000) + "\"",
        money(random));
  }

  private static RandomChange putItem(int key, Random random) {
    return RandomChange.of(
        "REPLACE INTO items (shop, line, quantity, detail) VALUES (?, ?, ?, ?)",
        shop(key),
        line(key),
        random.nextInt(),
        "{\"tags\": [%d, %d]}".formatted(random.nextInt(100), random.nextInt(100)));
  }

  private RandomChange putEntry(int key, Random random) {
    return RandomChange.of(
        "INSERT INTO ledger (code, account, amount) VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE"
            + " account = VALUES(account), amount = VALUES(amount)",
        code(key),
        random.nextInt(2 * rows),
        money(random));
  }

  private void fill(IntFunction<RandomChange> row) {
    Io.run(
        () -> {
          try (Connection connection = server.connect(database + "?rewriteBatchedStatements=true");
              PreparedStatement statement = connection.prepareStatement(row.apply(0).sql())) {
            for (int i = 0; i < rows; i++) {
              row.apply(i).bind(statement);
              statement.addBatch();
            }
            statement.executeBatch();
          }
        });
  }

  private static String shop(int key) {
    return SHOPS.get(key / 2 % SHOPS.size());
  }

  private static int line(int key) {
    return key / (2 * SHOPS.size()) * 2 + key % 2;
  }

  private static String code(int key) {
    return "é:" + Integer.toHexString(key);
  }

  private static BigDecimal money(Random random) {
    return BigDecimal.valueOf(random.nextInt(-100_000, 100_000), 2);
  }
}
