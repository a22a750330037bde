package io.distributary.harness;

import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/**
 * Shops, their orders and those orders' lines. Deletes and new ids cascade down, rows move between
 * parents, and a deleted coupon leaves NULLs in the orders.
 *
 * @param shops how many there are at first. Each has {@link #CHILDREN} orders, and each order as
 *     many lines
 */
public record CascadeWorkload(MySqlServer server, String database, int shops) implements Workload {
  public static final String ORDERS = "orders";
  public static final String LINES = "order_lines";
  public static final int CHILDREN = 10;

  private static final int COUPONS = 10;
  private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";

  /** Creates and fills the tables in the database, which exists. */
  public CascadeWorkload create() {
    server.execute(
        "USE " + database,
        "CREATE TABLE shops (id INT PRIMARY KEY)",
        "CREATE TABLE coupons (id INT PRIMARY KEY)",
        "CREATE TABLE orders (id INT PRIMARY KEY, shop INT, coupon INT, FOREIGN KEY (shop) REFERENCES shops (id)"
            + CASCADE
            + ", FOREIGN KEY (coupon) REFERENCES coupons (id) ON DELETE SET NULL)",
        "CREATE TABLE order_lines (id INT PRIMARY KEY, order_id INT, amount INT, FOREIGN KEY (order_id) REFERENCES orders (id)"
            + CASCADE
            + ")",
        "INSERT INTO shops SELECT n FROM " + Numbers.below(shops),
        "INSERT INTO coupons SELECT n FROM " + Numbers.below(COUPONS),
        "INSERT INTO orders SELECT n, n DIV %d, n MOD %d FROM %s"
            .formatted(CHILDREN, COUPONS, Numbers.below(orders())),
        "INSERT INTO order_lines SELECT n, n DIV %d, 0 FROM %s"
            .formatted(CHILDREN, Numbers.below(orders() * CHILDREN)));
    return this;
  }

  @Override
  public Connection connect() throws SQLException {
    return server.connect(database);
  }

  @Override
  public void change(Connection connection, Random random) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(draw(random));
    }
  }

  /**
   * A statement that lacks its parent is ignored. New rows make up for those that cascades take.
   */
  private String draw(Random random) {
    int shop = random.nextInt(shops);
    int order = random.nextInt(orders());
    int line = random.nextInt(orders() * CHILDREN);
    int coupon = random.nextInt(COUPONS);
    return switch (random.nextInt(24)) {
      case 0 -> "DELETE FROM shops WHERE id=" + shop;
      case 1 -> "DELETE FROM orders WHERE id=" + order;
      case 2 -> "DELETE FROM coupons WHERE id=" + coupon;
      case 3 -> "UPDATE IGNORE shops SET id=%d WHERE id=%d".formatted(random.nextInt(shops), shop);
      case 4, 5 ->
          "UPDATE IGNORE orders SET id=%d WHERE id=%d".formatted(random.nextInt(orders()), order);
      case 6, 7, 8 ->
          "UPDATE IGNORE orders SET shop=%d, coupon=%d WHERE id=%d".formatted(shop, coupon, order);
      case 9, 10, 11 ->
          "UPDATE IGNORE order_lines SET order_id=%d, amount=amount+1 WHERE id=%d"
              .formatted(order, line);
      case 12, 13, 14 ->
          "INSERT IGNORE INTO shops VALUES (%d), (%d)".formatted(shop, random.nextInt(shops));
      case 15, 16 -> "INSERT IGNORE INTO coupons VALUES (%d)".formatted(coupon);
      case 17, 18, 19 ->
          "INSERT IGNORE INTO orders (id, shop) SELECT (%d+n) MOD %d, %d FROM %s"
              .formatted(order, orders(), shop, Numbers.below(CHILDREN));
      default ->
          "INSERT IGNORE INTO order_lines (id, order_id, amount) SELECT %d+n, %d, 0 FROM %s"
              .formatted(line, order, Numbers.below(2 * CHILDREN));
    };
  }

  private int orders() {
    return shops * CHILDREN;
  }
}
