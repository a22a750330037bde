package io.distributary.e2e.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.MySqlServer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Scans are counted by the stores themselves. The table is small enough for one page. */
@Tag("long")
class ManyPartitionsTest {
  private static final String TABLE = "items";
  private static final Pattern SET_SCANS = Pattern.compile("cmdstat_sscan:calls=(\\d+)");

  @AutoClose private final Scenario scenario = new Scenario();
  private final MySqlServer mysql = scenario.stack().mysql();

  @AfterEach
  void stopLogging() {
    mysql.execute("SET GLOBAL general_log = OFF", "SET GLOBAL log_output = DEFAULT");
  }

  @Test
  void aRepairOf64PartitionsScansEachTargetOnce() {
    scenario.sql(
        "CREATE TABLE items (id INT PRIMARY KEY)",
        IntStream.range(0, 400)
            .mapToObj(id -> "(" + id + ")")
            .collect(Collectors.joining(",", "INSERT INTO items VALUES ", "")));
    scenario.start("source", scenario.source(TABLE).with("topic.partitions", 64));
    scenario.startSinks(TABLE);
    scenario.awaitCopies(TABLE);
    // Only a sweep removes these, so after it no scan of the first snapshot is still to come.
    repairAfterUnloggedDelete("id % 4 = 0", "first");

    mysql.execute("SET GLOBAL log_output = 'TABLE'", "SET GLOBAL general_log = ON");
    long redisBefore = redisScans();
    long elasticsearchBefore = elasticsearchScans();
    repairAfterUnloggedDelete("id % 4 = 1", "second");

    assertThat(mysqlScans()).as("%s", TargetStore.MYSQL).isOne();
    assertThat(redisScans() - redisBefore).as("%s", TargetStore.REDIS).isOne();
    assertThat(elasticsearchScans() - elasticsearchBefore).as("%s", TargetStore.ES).isOne();
    scenario.awaitCopies(TABLE);
  }

  private void repairAfterUnloggedDelete(String condition, String newColumn) {
    scenario.sql("SET sql_log_bin = 0", "DELETE FROM items WHERE " + condition);
    scenario.sql("ALTER TABLE items ADD " + newColumn + "_column INT DEFAULT 1");
    scenario.awaitCopy(TargetStore.MYSQL, TABLE);
    scenario.awaitCopy(TargetStore.REDIS, TABLE);
    // Reading the documents would count as a scan.
    int rows = mysql.query("SELECT id FROM " + scenario.database() + ".items").size();
    Http http = scenario.stack().elasticsearch().http();
    Await.until(
        "the sweep of the index",
        () -> {
          http.send("POST", "/" + scenario.name(TABLE) + "/_refresh");
          return http.get("/" + scenario.name(TABLE) + "/_count").path("count").asInt() == rows;
        });
  }

  private long mysqlScans() {
    String firstPage =
        "SELECT %% FROM `%s`.`items` FORCE INDEX (`PRIMARY`) ORDER BY %%"
            .formatted(scenario.copyDatabase());
    return mysql
        .query(
            "SELECT 1 FROM mysql.general_log WHERE command_type <> 'Prepare' AND argument LIKE '"
                + firstPage
                + "' AND argument NOT LIKE '%general_log%'")
        .size();
  }

  private long redisScans() {
    try (Jedis jedis = RedisRows.connect(scenario.stack().redis())) {
      Matcher calls = SET_SCANS.matcher(jedis.info("commandstats"));
      return calls.find() ? Long.parseLong(calls.group(1)) : 0;
    }
  }

  private long elasticsearchScans() {
    JsonNode searches =
        scenario
            .stack()
            .elasticsearch()
            .http()
            .get("/" + scenario.name(TABLE) + "/_stats/search")
            .at("/_all/total/search");
    return searches.path("scroll_total").asLong() + searches.path("scroll_current").asLong();
  }
}
