package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sandbox.MySqlServer;
import io.distributary.source.catalog.DatasetFinder;
import io.distributary.source.catalog.LayoutResolver;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.connection.ReadRunner;
import io.distributary.source.dataset.DatasetReader;
import io.distributary.source.dataset.DatasetSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewsTest {
  private static final String[] SCHEMA = {
    "CREATE TABLE publishers (id INT PRIMARY KEY, name VARCHAR(50))",
    "CREATE TABLE games (id INT PRIMARY KEY, title VARCHAR(50), publisher_id INT, sequel_id INT, KEY (publisher_id), KEY (sequel_id))",
    "CREATE TABLE reviews (id INT PRIMARY KEY, game_id INT, score INT, comment MEDIUMTEXT,"
        + " FOREIGN KEY (game_id) REFERENCES games (id) ON DELETE CASCADE ON UPDATE CASCADE)",
    "CREATE TABLE tags (id INT PRIMARY KEY, label VARCHAR(50))",
    "CREATE TABLE game_tags (game_id INT, tag_id INT, PRIMARY KEY (game_id, tag_id), KEY (tag_id))",
    "INSERT INTO publishers VALUES (1,'P1'), (2,'P2')",
    "INSERT INTO games VALUES (1,'ゼルダ',1,2), (2,'Two',1,NULL), (3,'Three',2,NULL)",
    "INSERT INTO reviews VALUES (1,1,5,'最高🎮'), (2,1,4,'b'), (3,2,1,'c')",
    "INSERT INTO tags VALUES (1,'rpg'), (2,'old')",
    "INSERT INTO game_tags VALUES (1,1), (1,2), (2,2)"
  };

  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void childrenLookupsChainsAndSelfJoinsAreFollowedWithNoSnapshot(String capture) {
    String query =
        """
        SELECT g.id AS game, CONCAT_WS('|', g.title, p.name, s.title, COUNT(r.id), SUM(r.score),
            (SELECT GROUP_CONCAT(DISTINCT t.label ORDER BY t.label SEPARATOR ';') -- it's now()
               FROM game_tags gt JOIN `tags` t ON t.id = gt.tag_id WHERE gt.game_id = g.id)) v
          FROM games g JOIN publishers p ON (p.id = g.publisher_id AND p.name <> 'LIMIT')
          LEFT JOIN games s ON s.id = g.sequel_id LEFT JOIN reviews r ON r.game_id = g.id
         GROUP BY g.id, p.name, s.title # by key""";
    f.sql(SCHEMA);
    view(
        query,
        "Reviews.game_id = games.id, games.publisher_id=publishers.id, s.id=g.sequel_id, tags.id=game_tags.tag_id, game_tags.game_id=games.id");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    assertThat(f.validate()).isEmpty();
    ModelReplica replica = f.startAndReplicate();
    String expected = query.replaceAll("(FROM|JOIN) ", "$1 " + f.name + ".");
    for (String change :
        List.of(
            "UPDATE publishers SET name='任天堂' WHERE id=1",
            "UPDATE tags SET label='retro' WHERE id=2",
            "DELETE FROM game_tags WHERE tag_id=1",
            "UPDATE games SET title='Deux' WHERE id=2",
            "UPDATE reviews SET game_id=3 WHERE id=1",
            "UPDATE games SET id=30 WHERE id=3",
            "DELETE FROM games WHERE id=2",
            "DELETE FROM publishers WHERE id=2")) {
      f.sql(change);
      f.awaitEqual(replica, "v", expected);
    }
    replica.awaitCaughtUp();
    assertThat(f.admin().status().get(0).doubt()).isNull();
    assertThat(replica.generations()).isOne();
  }

  @Test
  void aLongAggregateIsWholeOrRefused() {
    f.sql(SCHEMA);
    f.sql("INSERT INTO reviews VALUES (4,2,1,REPEAT('あ',700000))");
    view(
        "SELECT g.id, JSON_ARRAYAGG(r.comment) comments FROM games g JOIN reviews r ON r.game_id=g.id GROUP BY 1",
        "reviews.game_id=games.id");
    f.with("dataset.t.json.columns", "comments").start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    assertThat(((Row) replica.rows().get("1").entity()).get("comments").items())
        .extracting(Value::text)
        .containsExactlyInAnyOrder("最高🎮", "b");
    assertThat(((Row) replica.rows().get("2").entity()).get("comments").items())
        .extracting(item -> item.text().length())
        .containsExactlyInAnyOrder(1, 700_000);

    f.sql("INSERT INTO reviews VALUES (5,3,1,REPEAT('x',9000000)), (6,3,1,REPEAT('y',9000000))");
    assertThat(f.awaitWithheld("3")).doesNotContain("xxx");
  }

  @Test
  void aServerThatIgnoresTheCaseOfNamesTakesThemInAnyCase() {
    try (MySqlServer server = new MySqlServer("--lower-case-table-names=1").start();
        Fixture own = new Fixture(server)) {
      own.sql(SCHEMA);
      own.with("connection.url", server.url(own.name.toUpperCase(Locale.ROOT)))
          .with("tables.include", "")
          .with("datasets", "t")
          .with("dataset.t.table", "GAMES")
          .with("dataset.t.watch", "reviews.game_id=games.id")
          .with(
              "dataset.t.query",
              "SELECT g.id, SUM(r.score) v FROM Games g JOIN REVIEWS r ON r.game_id=g.id GROUP BY g.id");
      ModelReplica replica = own.startAndReplicate();
      own.sql("UPDATE Reviews SET score=2");
      replica.awaitAsserted(
          () -> assertThat(replica.field("v")).isEqualTo(Map.of("1", "4", "2", "2")));
      assertThat(replica.generations()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JSON_ARRAYAGG(r.comment)",
        "json_arrayagg( CONCAT(r.`comment`, /* ) */ ''))",
        "JSON_ARRAYAGG(\n\tCASE WHEN r.comment <> '🎮\\')' THEN r.comment ELSE 'none' END # )\r\n)"
      })
  void aggregatedTextIsIntactUnderAPlanWithATemporaryTable(String aggregate) {
    f.sql(SCHEMA);
    f.sql("UPDATE reviews SET comment='é最高🎮' WHERE id=3");
    view(
        "SELECT g.id, g.title, "
            + aggregate
            + " v FROM games g JOIN reviews r ON r.game_id=g.id GROUP BY g.id",
        "reviews.game_id=games.id");
    ModelReplica replica = f.with("dataset.t.json.columns", "v").startAndReplicate();
    assertThat(replica.field("v")).containsEntry("2", "[\"é最高🎮\"]");
  }

  /** Saved fingerprints cover this text, so another would cost a snapshot at an upgrade. */
  @Test
  void theRewrittenAggregateKeepsItsSpacing() {
    f.sql(SCHEMA);
    String query =
        "SELECT g.id, JSON_ARRAYAGG(%s) v FROM games g JOIN reviews r ON r.game_id=g.id GROUP BY g.id";
    view(query.formatted("  r.comment "), "reviews.game_id=games.id");
    SourceConfig config = new SourceConfig(f.config);
    try (MySqlPool pool = config.pool(1)) {
      DatasetSpec spec = DatasetFinder.list(config, pool).get(0);
      String sent =
          pool.call("", connection -> LayoutResolver.resolve(spec, config, connection)).query();
      assertThat(sent)
          .isEqualTo(
              query.formatted(
                  f.mysql.isMariaDb()
                      ? " JSON_EXTRACT(JSON_ARRAY(  r.comment ),'$[0]') "
                      : "  r.comment "));
    }
  }

  @Test
  void aKeyWithSeveralRowsIsWithheld() {
    f.sql(SCHEMA);
    view(
        "SELECT g.*, r.score FROM games g JOIN reviews r ON r.game_id=g.id",
        "reviews.game_id=games.id");
    f.startAndReplicate();
    assertThat(f.awaitWithheld("1")).contains("several rows for this key");
  }

  @Test
  void aBatchReadsOnlyItsOwnRows() throws SQLException {
    f.sql(SCHEMA);
    f.sql(
        IntStream.range(10, 3_000)
            .mapToObj(id -> "(" + id + ")")
            .collect(Collectors.joining(",", "INSERT INTO games (id) VALUES ", "")),
        "INSERT INTO reviews (id, game_id) SELECT id, id FROM games WHERE id >= 10",
        "ANALYZE TABLE games, reviews");
    view(
        "SELECT g.id, COUNT(*) n FROM games g JOIN reviews r ON r.game_id=g.id GROUP BY g.id",
        "reviews.game_id=games.id");
    SourceConfig config = new SourceConfig(f.config);
    try (MySqlPool pool = config.pool(1)) {
      DatasetSpec spec = DatasetFinder.list(config, pool).get(0);
      DatasetReader reader =
          new DatasetReader(
              "t",
              pool.call("", connection -> LayoutResolver.resolve(spec, config, connection)),
              new ReadRunner() {
                @Override
                public <T> T readInOneState(
                    String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
                  throw new AssertionError("only shards need that");
                }

                @Override
                public <T> T read(
                    String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
                  return pool.call(doing, work);
                }
              });
      Supplier<Long> rowsRead =
          () ->
              pool
                  .call(
                      "",
                      c ->
                          Sql.query(
                              c, "SHOW SESSION STATUS LIKE 'Handler_read%'", row -> row.getLong(2)))
                  .stream()
                  .reduce(0L, Long::sum);
      long before = rowsRead.get();
      assertThat(reader.readSome(new HashSet<>(Set.of(List.of("1"), List.of("500"))), 2))
          .hasSize(2);
      assertThat(rowsRead.get() - before).isLessThan(500);
    }
  }

  @Test
  void aTaskThatStartsWhileAViewsTableIsLockedOwesNoSnapshot() throws SQLException {
    f.sql(SCHEMA);
    view(
        "SELECT g.id, COUNT(*) n FROM games g JOIN reviews r ON r.game_id=g.id GROUP BY g.id",
        "reviews.game_id=games.id");
    RunningTask first = f.start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    first.close();
    try (Connection locker = f.mysql.connect(f.name)) {
      Sql.execute(locker, "LOCK TABLES reviews WRITE");
      f.start();
      f.requireNoDoubt(replica);
    }
  }

  @Test
  void aQueryThatCouldGoStaleOrScanIsRefusedWithTheReason() {
    f.sql(SCHEMA);
    String join = " FROM games g JOIN reviews r ON r.game_id=g.id";
    String watch = "reviews.game_id=games.id";
    refused(
        "SELECT g.id, COUNT(*) n" + join + " GROUP BY g.id",
        "",
        "watch",
        "add reviews.game_id=games.id");
    refused(
        "SELECT g.id, COUNT(*) n" + join + " GROUP BY g.id",
        "reviews.id=games.id",
        "watch",
        "not an equality");
    refused("SELECT id, (SELECT MAX(score) FROM reviews) m FROM games", "", "query", "reviews");
    refused(
        "SELECT id FROM games WHERE id IN (SELECT game_id FROM reviews)", "", "query", "reviews");
    refused(
        "SELECT id, COALESCE(JSON_ARRAY((SELECT 1 FROM tags LIMIT 1)),0) m FROM games",
        "",
        "query",
        "tags");
    refused(
        "SELECT g.id FROM games g JOIN reviews r ON r.game_id=g.id OR r.id=1 GROUP BY g.id",
        watch,
        "watch",
        "not an equality");
    refused(
        "SELECT g.id FROM reviews r LEFT JOIN games g ON r.game_id=g.id GROUP BY g.id",
        "",
        "",
        "reviews");
    refused("SELECT id, now () t FROM games", "", "query", "NOW");
    refused("SELECT id FROM games WHERE title > current_date", "", "query", "CURRENT_DATE");
    refused("SELECT id FROM games ORDER BY title LIMIT 10", "", "query", "LIMIT");
    refused("SELECT id, RANK() OVER (ORDER BY title) n FROM games", "", "query", "OVER");
    refused("SELECT id FROM games UNION SELECT id FROM tags", "", "query", "UNION");
    refused("SELECT id, 1--`rand`() r FROM games", "", "query", "RAND");
    refused("SELECT id, @n v FROM games", "", "query", "@");
    refused("SELECT id FROM games /*! LIMIT 1 */", "", "query", "/*!");
    refused("SELECT id FROM games ORDER BY id OFFSET 1 ROWS", "", "query", "OFFSET");
    refused("SELECT id FROM games GROUP BY id WITH ROLLUP", "", "query", "ROLLUP");
    refused("SELECT id FROM games FOR UPDATE", "", "query", "FOR UPDATE");
    refused("SELECT id, 1--(SELECT COUNT(*) FROM tags) n FROM games", "", "query", "tags");
    refused("SELECT title FROM games", "", "query", "must select the key [id]");
    refused("SELECT g.id, COUNT(*) n" + join, watch, "query", "GROUP BY [games.id]");
    refused(
        "SELECT g.id, COUNT(*) n" + join + " GROUP BY r.game_id",
        watch,
        "query",
        "GROUP BY [games.id]");
    refused(
        "SELECT g.id FROM games g JOIN reviews r ON r.score=g.id GROUP BY g.id",
        "reviews.score=games.id",
        "watch",
        "ADD INDEX (`score`)");
    refused(
        "SELECT g.id FROM games g JOIN (SELECT game_id FROM reviews GROUP BY 1) r ON r.game_id=g.id",
        watch,
        "query",
        "subquery");
    refused("SELECT id, titel FROM games", "", "query", "titel");
    refused("SELECT id FROM games; DROP TABLE games", "", "query", ";");
    refused("DELETE FROM games", "", "query", "SELECT");
    view("SELECT id FROM games", "").with("dataset.t.wacth", "x");
    assertThat(f.validate()).containsOnlyKeys("dataset.t.wacth");
  }

  private void refused(String query, String watch, String part, String reason) {
    Map<String, String> errors = view(query, watch).validate();
    assertThat(errors)
        .as(query)
        .hasSize(1)
        .allSatisfy(
            (setting, message) -> {
              assertThat(setting).startsWith("dataset.t." + part);
              assertThat(message).contains(reason);
            });
  }

  private Fixture view(String query, String watch) {
    return f.with("tables.include", "")
        .with("datasets", "t")
        .with("capture.interval.ms", 10)
        .with("dataset.t.table", "games")
        .with("dataset.t.query", query)
        .with("dataset.t.watch", watch);
  }
}
