package io.distributary.e2e.healing;

import static io.distributary.e2e.healing.Sinks.STORES;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A sweep removes a dataset's stale rows, and never anyone else's. */
class OwnershipTest {
  private static final String ORDERS = "orders";

  @AutoClose private final Scenario scenario = new Scenario();
  private final Sinks sinks = new Sinks(scenario);
  private final ByHand byHand = new ByHand(scenario, ORDERS);

  @BeforeEach
  void createTable() {
    scenario.sql(
        "CREATE TABLE orders " + ByHand.COLUMNS, "INSERT INTO orders VALUES (1, 'a'), (2, 'b')");
  }

  @Test
  void aTargetThatTwoDatasetsShareIsNotSwept() {
    scenario.sql("CREATE TABLE archive LIKE orders", "INSERT INTO archive VALUES (100, 'old')");
    scenario.start("source", scenario.source(ORDERS, "archive"));
    sinks.create(
        store ->
            scenario
                .sink(store, ORDERS, "archive")
                .with("target.format", store == TargetStore.MYSQL ? ORDERS : scenario.name(ORDERS))
                .with("target.existing", "keep"));
    STORES.forEach(store -> awaitIds(store, "1", "2", "100"));

    repairWithoutRow2();
    STORES.forEach(store -> assertThat(ids(store)).contains("1", "100"));
  }

  @Test
  void anApplicationsOwnKeysTablesAndIndicesOutliveASweep() {
    scenario.start("source", scenario.source(ORDERS));
    scenario.startSinks(ORDERS);
    scenario.awaitCopies(ORDERS);
    // In Redis, even under the dataset's own prefix.
    byHand.put(TargetStore.REDIS, 100, "mine");
    STORES.forEach(store -> new ByHand(scenario, "orders_2").put(store, 2, "mine"));

    repairWithoutRow2();
    assertThat(ids(TargetStore.MYSQL)).containsExactly("1");
    assertThat(ids(TargetStore.ES)).containsExactly("1");
    assertThat(ids(TargetStore.REDIS)).containsExactly("1", "100");
    STORES.forEach(store -> assertThat(scenario.copy(store, "orders_2").size()).isOne());
  }

  @Test
  void rowsThatWereThereBeforeGoOnlyWhenTheTargetIsHandedOver() {
    STORES.forEach(store -> byHand.put(store, 100, "earlier"));
    scenario.start("source", scenario.source(ORDERS));
    sinks.create(store -> scenario.sink(store, ORDERS));
    for (TargetStore store : STORES) {
      assertThat(scenario.connect().awaitFailure(sinks.name(store))).contains("target.existing");
      assertThat(ids(store)).containsExactly("100");
    }

    sinks.create(store -> scenario.sink(store, ORDERS).with("target.existing", "keep"));
    STORES.forEach(store -> awaitIds(store, "1", "2", "100"));
    repairWithoutRow2();
    STORES.forEach(store -> assertThat(ids(store)).contains("1", "100"));

    sinks.create(store -> scenario.sink(store, ORDERS).with("target.existing", "replace"));
    scenario.sql("ALTER TABLE orders ADD COLUMN later INT DEFAULT 1");
    scenario.awaitCopies(ORDERS);
  }

  /** Deletes a row where no change shows it, and waits until a new generation is applied. */
  private void repairWithoutRow2() {
    scenario.sql(
        "SET sql_log_bin = 0",
        "DELETE FROM orders WHERE id = 2",
        // Only the snapshot brings this. A MySQL copy has the new column before it.
        "UPDATE orders SET status = 'repaired' WHERE id = 1",
        "SET sql_log_bin = 1",
        "ALTER TABLE orders ADD COLUMN extra INT");
    for (TargetStore store : STORES) {
      Await.until(
          "the snapshot to reach " + store,
          () ->
              scenario
                  .copy(store, ORDERS)
                  .byId()
                  .get("1")
                  .path("status")
                  .asText()
                  .equals("repaired"));
    }
    sinks.awaitLive();
  }

  private void awaitIds(TargetStore store, String... ids) {
    Await.untilAsserted(() -> assertThat(ids(store)).containsExactlyInAnyOrder(ids));
  }

  private Set<String> ids(TargetStore store) {
    return scenario.copy(store, ORDERS).byId().keySet();
  }
}
