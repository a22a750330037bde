package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Numbers;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ViewCostTest {
  @AutoClose private final Scenario s = new Scenario();

  @Test
  void anUpdateOfAColumnThatTheViewDoesNotUsePublishesNothing() {
    s.sql(
        "CREATE TABLE brands (id INT PRIMARY KEY, name TEXT, stock INT, updated INT)",
        "CREATE TABLE products (id INT PRIMARY KEY, brand INT, updated INT, views INT, KEY (brand))",
        "INSERT INTO brands VALUES (1, 'a', 0, 0)",
        "INSERT INTO products SELECT n, 1, 0, 0 FROM " + Numbers.below(1_000));
    String query =
        "SELECT p.id, p.updated, b.name AS stock FROM products p JOIN brands b ON b.id = p.brand";
    s.start(
        "source",
        s.source()
            .with("heartbeat.interval.ms", 500)
            .with("datasets", "shelf")
            .with("dataset.shelf.table", "products")
            .with("dataset.shelf.query", query)
            .with("dataset.shelf.watch", "brands.id=products.brand"));
    s.start("mysql", s.sink(TargetStore.MYSQL, "shelf"));
    s.history("shelf");

    s.sql("UPDATE brands SET stock = 7, updated = 7", "UPDATE products SET views = 7");
    assertThat(s.history("shelf").changes()).isZero();

    s.sql("UPDATE brands SET name = 'A'");
    s.awaitCopy(TargetStore.MYSQL, "shelf", s.query(query, "id"));
    assertThat(s.history("shelf").generations()).isOne();
  }
}
