package io.distributary.e2e.definitions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlFlavor;
import io.distributary.sandbox.MySqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever definition and value the source holds, its copy holds, and queries answer alike. Other
 * tables come with {@code -Ddefinitions.seed} and {@code -Ddefinitions.tables}.
 */
class RandomDefinitionsTest {
  private static final long SEED = Long.getLong("definitions.seed", 1);
  private static final int TABLES = Integer.getInteger("definitions.tables", 16);
  private static final int ROUNDS = 3;
  private static final int QUERIES_A_ROUND = 12;

  private final Scenario scenario = new Scenario();
  private final List<MySqlServer> ownServers = new ArrayList<>();

  @AfterEach
  void stop() {
    scenario.close();
    ownServers.forEach(MySqlServer::close);
  }

  static Stream<Arguments> servers() {
    return MySqlFlavor.selected() == MySqlFlavor.MARIADB
        ? Stream.of(arguments(MySqlFlavor.MARIADB, MySqlFlavor.MARIADB))
        : Stream.of(
            arguments(MySqlFlavor.MYSQL, MySqlFlavor.MYSQL),
            arguments(MySqlFlavor.MYSQL, MySqlFlavor.MARIADB),
            arguments(MySqlFlavor.MARIADB, MySqlFlavor.MYSQL));
  }

  @ParameterizedTest(name = "from {0} to {1}")
  @MethodSource("servers")
  void copiesHoldAndAnswerAsTheirSourcesDo(MySqlFlavor from, MySqlFlavor to) {
    MySqlServer sourceServer = server(from, scenario.database());
    MySqlServer copyServer = server(to, scenario.copyDatabase());
    try (SqlSession writer = new SqlSession(sourceServer, scenario.database());
        CopyComparison comparison =
            new CopyComparison(
                new SqlSession(sourceServer, scenario.database()),
                new SqlSession(copyServer, scenario.copyDatabase()))) {
      // The name says how many partitions the table's topic has.
      List<DrawnTable> tables =
          IntStream.range(0, TABLES)
              .mapToObj(
                  i ->
                      new DrawnTable(
                          writer,
                          (i % 3 == 2 ? "p3_" : "p1_") + i,
                          SEED * 1_000_003 + i * 7_919L,
                          i % 3 == 2))
              .toList();
      tables.forEach(table -> table.write(20));
      start(sourceServer, copyServer, tables);
      Random random = new Random(SEED);
      int answered = compare(tables, comparison, random);
      for (int round = 0; round < ROUNDS; round++) {
        for (DrawnTable table : tables) {
          for (int alters = 1 + random.nextInt(2); alters > 0; alters--) {
            table.write(4);
            table.alter();
          }
          table.write(8);
        }
        answered += compare(tables, comparison, random);
      }
      assertThat(answered).isGreaterThan(TABLES * ROUNDS);
    }
  }

  private void start(MySqlServer sourceServer, MySqlServer copyServer, List<DrawnTable> tables) {
    for (int partitions : new int[] {1, 3}) {
      scenario.start(
          "source" + partitions,
          scenario
              .source("p" + partitions + "_*")
              .with("topic.partitions", partitions)
              .with("connection.url", sourceServer.url(scenario.database())));
    }
    String[] names = tables.stream().map(table -> table.name).toArray(String[]::new);
    Await.until(
        "the topics",
        () ->
            scenario.topics().names().containsAll(Stream.of(names).map(scenario::topic).toList()));
    scenario.start(
        "mysql",
        scenario
            .sink(TargetStore.MYSQL, names)
            .with("tasks.max", 2)
            .with("connection.url", copyServer.url(scenario.copyDatabase())));
  }

  private int compare(List<DrawnTable> tables, CopyComparison comparison, Random random) {
    // One at a time, since polling them all would leave an emulated server no time for the sink.
    for (DrawnTable table : tables) {
      Await.untilAsserted(
          () -> {
            scenario.connectors().forEach(scenario.connect()::requireNoFailure);
            assertThatCode(() -> comparison.requireSame(table.name))
                .as(String.join(";\n", table.history))
                .doesNotThrowAnyException();
          });
    }
    return tables.stream()
        .mapToInt(
            table ->
                comparison.requireSameAnswers(
                    table.name,
                    tables.get(random.nextInt(tables.size())).name,
                    random,
                    QUERIES_A_ROUND))
        .sum();
  }

  private MySqlServer server(MySqlFlavor flavor, String database) {
    if (flavor == MySqlFlavor.selected()) {
      return scenario.stack().mysql();
    }
    MySqlServer server = new MySqlServer(flavor).timeZone(Stack.MYSQL_ZONE);
    ownServers.add(server);
    server.start().execute("CREATE DATABASE " + database);
    return server;
  }
}
