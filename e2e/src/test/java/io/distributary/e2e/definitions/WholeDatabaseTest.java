package io.distributary.e2e.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Project;
import io.distributary.harness.Scenario;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Copies every table of an application's database to all three stores. It knows nothing of the
 * schema, so {@code -Dschema.files} can name others: each a file, or a folder of files that run in
 * the order of their names.
 */
class WholeDatabaseTest {
  private static final String FILES =
      System.getProperty("schema.files", "e2e/src/test/resources/lending-library.sql");
  private static final long SEED = Long.getLong("schema.seed", 1);

  @AutoClose private final Scenario scenario = new Scenario();

  static Stream<Path> schemas() {
    return Stream.of(FILES.split(",", -1)).map(name -> Project.ROOT.resolve(name.strip()));
  }

  @ParameterizedTest
  @MethodSource("schemas")
  void everyTableReachesEveryStoreAndFollowsItsChanges(Path schema) {
    System.out.println(schema.getFileName());
    MySqlServer mysql = scenario.stack().mysql();
    for (Path file : Files.isDirectory(schema) ? Io.list(schema) : List.of(schema)) {
      new ScriptRunner(mysql).load(scenario.database(), file);
    }
    try (SqlSession application = new SqlSession(mysql, scenario.database())) {
      SchemaWorkload workload = new SchemaWorkload(application, new Random(SEED));
      List<String> tables = workload.tables();
      assertThat(tables).as("the tables of " + schema).isNotEmpty();
      workload.insert(8);
      startServers();

      awaitCopies("first load", tables, this::startConnectors);
      requireSameDefinitions(tables);
      awaitCopies("inserts", tables, () -> workload.insert(3));
      awaitCopies("updates", tables, () -> workload.update(3));
      awaitCopies("deletes", tables, () -> workload.delete(2));
    }
  }

  /** So that the time of the first load leaves their start out. */
  private void startServers() {
    scenario.connect();
    Stream.of(TargetStore.values()).forEach(scenario.stack()::server);
  }

  private void startConnectors() {
    scenario.start("source", scenario.source("*"));
    for (TargetStore store : TargetStore.values()) {
      scenario.create(
          store.name().toLowerCase(Locale.ROOT),
          scenario
              .sink(store)
              .without("topics")
              .with("topics.regex", scenario.database() + "[.].*")
              .with("consumer.override.metadata.max.age.ms", 3000)
              .with(
                  "consumer.override.partition.assignment.strategy",
                  "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"));
    }
  }

  private void awaitCopies(String step, List<String> tables, Runnable cause) {
    long start = System.nanoTime();
    cause.run();
    long rows = 0;
    for (String table : tables) {
      StoredRows expected = scenario.table(table);
      rows += expected.size();
      scenario.awaitCopy(TargetStore.MYSQL, table, expected);
      scenario.awaitCopy(TargetStore.REDIS, table, expected);
      scenario.awaitCopy(TargetStore.ES, table.toLowerCase(Locale.ROOT), expected);
    }
    System.out.printf(
        "%s: %d tables with %d rows compared equal after %.1f s%n",
        step, tables.size(), rows, (System.nanoTime() - start) / 1e9);
  }

  /** A copy gets its secondary indexes after its rows. */
  private void requireSameDefinitions(List<String> tables) {
    MySqlServer mysql = scenario.stack().mysql();
    try (CopyComparison comparison =
        new CopyComparison(
            new SqlSession(mysql, scenario.database()),
            new SqlSession(mysql, scenario.copyDatabase()))) {
      tables.forEach(table -> Await.untilAsserted(() -> comparison.requireSameDefinition(table)));
    }
  }
}
