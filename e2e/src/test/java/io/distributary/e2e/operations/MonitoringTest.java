package io.distributary.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.CliArchive;
import io.distributary.harness.Config;
import io.distributary.harness.Project;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Program;
import io.distributary.sandbox.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What an operator sees, in the metrics, in {@code status} and on its page, as things go wrong. */
class MonitoringTest {
  private static final int ROWS = 3000;
  private static final Path RULES = CliArchive.HOME.resolve("monitoring/alerts.yml");
  private static final Program PROMTOOL = Program.find("promtool", "prometheus");

  private final Exporter exporter = new Exporter();

  @AutoClose
  private final ConnectWorker worker =
      Stack.shared().newWorker("monitored").jvmOptions(exporter.agentOption());

  @AutoClose private final RedisServer redis = new RedisServer("--appendonly", "yes");
  @AutoClose private final ServedStatus page = new ServedStatus(worker.url());
  @AutoClose private final Browser browser = new Browser();

  // Its connectors go with the worker.
  private final Scenario scenario = new Scenario(Stack.shared(), worker);
  private final String source = scenario.name("source");
  private final String cache = scenario.name("cache");
  private final String replica = scenario.name("<img src=x> replica");

  @Test
  void theAlertsPassTheirUnitTestsAndAreDocumented() throws IOException {
    Path tests = RULES.resolveSibling("alerts.test.yml");
    assertThat(PROMTOOL.command("check", "rules", RULES).run()).contains("SUCCESS");
    assertThat(PROMTOOL.command("test", "rules", tests).run()).contains("SUCCESS");
    Set<String> alerts = find("Distributary[A-Z]\\w+", Files.readString(RULES));
    assertThat(find("Distributary[A-Z]\\w+", Files.readString(tests))).isEqualTo(alerts);
    assertThat(find("Distributary[A-Z]\\w+", manual())).isEqualTo(alerts);
  }

  @Test
  void showsEachStateOfAnInstallation() throws IOException {
    redis.start();
    worker.start();
    scenario.sql(
        "CREATE TABLE orders (id INT PRIMARY KEY, status VARCHAR(9))",
        "INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)"
            + " SELECT a.i * 100 + b.i, 'new' FROM n a, n b WHERE a.i < "
            + ROWS / 100,
        "ANALYZE TABLE orders");
    Config config = scenario.source("orders").with("heartbeat.interval.ms", 500);
    scenario.start("source", config.with("snapshot.max.rows.per.second", 20));
    scenario.create(
        "cache", scenario.sink(TargetStore.REDIS, "orders").with("connection.url", redis.url()));
    scenario.create("<img src=x> replica", scenario.sink(TargetStore.MYSQL, "orders"));
    page.start();
    browser.open(page.url());

    whileBuilding();
    scenario.start("source", config);
    whenLive();
    afterASnapshotOnRequest();
    whileAStoreIsDown();
    afterATaskHasFailed();
    metricsSuitTheRulesAndTheManual();

    assertThat(browser.console()).isEmpty();
    assertThat(page.log() + page.report()).doesNotContain(MySqlServer.PASSWORD);
    page.stop();
    awaitOnPage("#summary", "The status command has stopped");
  }

  private void whileBuilding() {
    Await.until("progress", () -> line(page.report(), cache).path("progress").asDouble() > 0);
    Cli status = Cli.run("status", worker.url(), "--json");
    assertThat(status.code()).as(status.toString()).isEqualTo(1);
    assertThat(line(status.json(), cache).path("phase").asText()).isEqualTo("building");
    assertThat(status.json().at("/datasets/0/phase").asText()).isEqualTo("snapshotting");
    assertThat(exporter.value("sink_phase", cache, "phase=\"building\"")).isEqualTo(1);
    assertThat(exporter.value("source_snapshot_progress", source)).isStrictlyBetween(0.0, 1.0);
    awaitOnPage("#replicas tr", cache + " redis " + scenario.topic("orders") + " building");
    assertThat(browser.each("#replicas progress", "found.value > 0")).contains("true");
  }

  private void whenLive() {
    awaitOnPage("#summary", "All up to date");
    Cli status = Cli.run("status", worker.url());
    assertThat(status.code()).as(status.toString()).isZero();
    assertThat(status.out())
        .containsPattern(source + " +orders +live")
        .containsPattern(cache + " +redis +\\S+ +live +\\d");
    assertThat(exporter.value("sink_phase", replica, "phase=\"live\"")).isEqualTo(1);
    assertThat(exporter.value("sink_follows_dataset", cache)).isEqualTo(1);
    assertThat(exporter.value("sink_records_applied_total", cache)).isGreaterThanOrEqualTo(ROWS);

    awaitOnPage("#datasets tr", source + " orders live idle");
    awaitOnPage("#copies tr", cache + " consistent As of");
    assertThat(Cli.run("status", worker.url(), "--filter= CACHE").out())
        .contains(cache + " ")
        .doesNotContain("SOURCE");
    filterPageBy("Cache");
    assertThat(browser.texts("#replicas tr, #datasets tr"))
        .singleElement()
        .asString()
        .startsWith(cache);
    filterPageBy("");

    assertThat(browser.texts("#legend > span")).containsExactlyInAnyOrder(source, cache, replica);
    assertThat(browser.texts("img")).isEmpty();
    for (String chart : List.of("#delay path", "#throughput path")) {
      Await.untilAsserted(
          () ->
              assertThat(browser.each(chart, "found.getTotalLength() > 0"))
                  .containsExactly("true", "true", "true"));
    }
  }

  private void filterPageBy(String text) {
    browser.each(
        "#filter", "(found.value = '" + text + "', found.dispatchEvent(new Event('input')))");
  }

  private void afterASnapshotOnRequest() {
    String row = scenario.name("orders") + ":7";
    assertThat(redis.call("DEL", row)).isEqualTo("1");
    Cli snapshot = Cli.run("snapshot", worker.url(), "--dataset=orders", "--repair", "--wait");
    assertThat(snapshot.code()).as(snapshot.toString()).isZero();
    assertThat(snapshot.err()).endsWith("[####################] 100%  3,000 rows\n");
    Await.until("the repair", () -> redis.call("HGET", row, "status").equals("new"));
    awaitOnPage("#summary", "All up to date");
  }

  private void whileAStoreIsDown() {
    redis.stop();
    scenario.sql("UPDATE orders SET status = 'paid' WHERE id = 7");
    Await.until("the outage to show", () -> exporter.value("sink_retrying_seconds", cache) > 0);
    Cli status = Cli.run("status", worker.url());
    assertThat(status.code()).as(status.toString()).isEqualTo(3);
    assertThat(status.out())
        .containsPattern(cache + " +redis +\\S+ +unreachable")
        .containsPattern("replica +mysql +\\S+ +live");
    assertThat(status.out().indexOf(" unreachable ")).isLessThan(status.out().indexOf(" mysql "));
    assertThat(Cli.run("status", worker.url(), "--problems").out())
        .contains("unreachable")
        .doesNotContain(" live ");
    awaitOnPage("#replicas tr:first-child .badge.failing", "unreachable");

    redis.start();
    awaitOnPage("#summary", "All up to date");
    Await.until("the outage to end", () -> exporter.value("sink_retrying_seconds", cache) == 0);
    assertThat(exporter.value("sink_retry_seconds_total", cache)).isPositive();
  }

  private void afterATaskHasFailed() {
    scenario.topics().create(scenario.topic("events"), 1);
    scenario.topics().send(scenario.topic("events"), "no message");
    String broken = scenario.create("broken", scenario.sink(TargetStore.MYSQL, "events"));
    awaitOnPage("#replicas .badge.failing", "failed");
    assertThat(line(page.report(), broken).path("note").asText())
        .contains(scenario.topic("events"), "offset 0");
    assertThat(line(page.report(), broken).path("lag").asLong()).isEqualTo(1);
    assertThat(exporter.value("connect_status", broken, "status=\"failed\"")).isEqualTo(1);
    assertThat(exporter.value("connector_class", broken)).isEqualTo(1);
    browser.screenshot(Project.ROOT.resolve("e2e/target/status.png"));
  }

  private void metricsSuitTheRulesAndTheManual() throws IOException {
    String scraped = exporter.scrape();
    Path file = Io.write(worker.folder().resolve("metrics"), scraped);
    assertThat(
            new ExternalCommand("bash", "-c", "\"$0\" check metrics <\"$1\"", PROMTOOL.file(), file)
                .run())
        .isEmpty();
    Set<String> exported = find("(?m)^distributary_\\w+", scraped);
    assertThat(exported).containsAll(find("distributary_\\w+", Files.readString(RULES)));
    assertThat(find("\\bdistributary_\\w+", manual()))
        .containsExactlyInAnyOrderElementsOf(exported);
  }

  private void awaitOnPage(String selector, String start) {
    Await.untilAsserted(
        () -> assertThat(browser.texts(selector)).anyMatch(text -> text.startsWith(start)));
  }

  private static JsonNode line(JsonNode report, String connector) {
    return report
        .path("replicas")
        .valueStream()
        .filter(line -> line.path("connector").asText().equals(connector))
        .findFirst()
        .orElseThrow(() -> new AssertionError(connector + " is not in " + report));
  }

  private static String manual() throws IOException {
    return Files.readString(Project.ROOT.resolve("docs/operations.md"));
  }

  private static Set<String> find(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }
}
