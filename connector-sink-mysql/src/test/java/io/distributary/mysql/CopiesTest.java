package io.distributary.mysql;

import static io.distributary.mysql.ReplicaDatabase.delete;
import static io.distributary.mysql.ReplicaDatabase.put;
import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.TimeSource;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.definition.Index;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.jdbc.definition.TableDefinitions;
import io.distributary.protocol.Entity;
import io.distributary.sandbox.Io;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tables that the sink creates for datasets, with each partition's steps in a given order. */
class CopiesTest {
  private static final StateDocument GRANT = new StateDocument(1, "{}");
  private static final Permit PERMIT = new Permit("target", GRANT);

  @AutoClose final ReplicaDatabase replica = new ReplicaDatabase();

  @BeforeEach
  void own() {
    replica.store.write(List.of(), List.of(new StateChange("target", null, GRANT)));
    replica.dataset = new Dataset("t", 1, "");
    replica.permit = PERMIT;
  }

  @Test
  void indexesWaitForTheLastPartitionsFirstSnapshot() {
    replica.dataset = new Dataset("t", 2, "");
    Entity.TableSchema schema = schemaOf("id INT PRIMARY KEY, u INT, UNIQUE KEY by_u (u)");
    replica.store.follow(replica.target("t"), schema, partition(0, true));
    replica.store.follow(replica.target("t"), schema, partition(1, true));
    replica.apply(put("'id':1", "'u':1"));
    replica.store.complete(replica.target("t"), partition(0, true));
    assertThat(created()).doesNotContain("by_u");

    replica.store.complete(replica.target("t"), partition(1, true));
    assertThat(created()).contains("  KEY `by_u`");
    replica.apply(put("'id':2", "'u':1"));
  }

  @Test
  void aTableTakesEachPartitionsRowsUntilAllHaveReachedTheNewSchema() {
    replica.dataset = new Dataset("t", 2, "");
    Entity.TableSchema old =
        schemaOf("id INT PRIMARY KEY, s VARCHAR(9), gone INT NOT NULL, g INT AS (id+1) VIRTUAL");
    Entity.TableSchema next =
        schemaOf(
            "id INT PRIMARY KEY, added INT NOT NULL, s VARCHAR(2) CHARACTER SET latin1 NOT NULL, g INT");
    follow(old, 0, 1);
    replica.apply(put("'id':1", "'s':'a','gone':1,'g':2"));

    follow(next, 0);
    replica.apply(
        put("'id':2", "'s':'日本語','gone':1,'g':3"), put("'id':3", "'added':1,'s':'é','g':7"));
    assertThat(replica.select("g", "t")).containsExactly("2", "3", "7");

    follow(next, 1);
    assertThat(columns()).containsExactly("id NO", "added NO", "s NO latin1_swedish_ci", "g YES");
    assertThat(replica.select("added, s, g", "t WHERE id=3")).containsExactly("1|é|7");
  }

  @Test
  void keysThatDifferInCaseStandSideBySideWhereTheirOrderIsUnknown() {
    Entity.TableSchema schema =
        schemaOf("k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v INT");
    follow(schema, 0);
    replica.apply(put("'k':'us'", "'v':1"), put("'k':'US'", "'v':2"), delete("'k':'us'"));
    assertThat(replica.rows()).containsExactly("US|2");
    assertThat(created()).contains("PRIMARY KEY (`k`)");

    replica.dataset = new Dataset("t", 2, "");
    replica.store.admit(replica.target("t"), replica.dataset);
    follow(schema, 1);
    replica.apply(put("'k':'us'", "'v':1"), put("'k':'US'", "'v':3"));
    assertThat(replica.select("*", "t WHERE k='Us'")).containsExactlyInAnyOrder("us|1", "US|3");
    replica.apply(delete("'k':'us'"));
    assertThat(replica.rows()).containsExactly("US|3");
  }

  @Test
  void staleRowsInTheWayOfTheKeyDoNotCostTheSnapshotsRows() {
    follow(schemaOf("k SET('a','b') PRIMARY KEY, v INT"), 0);
    replica.apply(put("'k':'a'", "'v':1"), put("'k':'b'", "'v':2"));
    follow(schemaOf("k SET('c','d') PRIMARY KEY, v INT"), 0);
    replica.apply(put("'k':'c'", "'v':3"));

    replica.store.complete(replica.target("t"), partition(0, false));
    assertThat(replica.rows()).contains("c|3");

    replica.apply(delete("'k':'a'"), delete("'k':'b'"));
    replica.store.complete(replica.target("t"), partition(0, false));
    assertThat(replica.rows()).containsExactly("c|3");
    assertThat(created()).contains("set('c','d')");
  }

  @Test
  void aMergedTableOnlyLoosensAndKeepsEachDatasetsValuesAndIndexes() {
    Entity.TableSchema first =
        schemaOf(
            "id INT PRIMARY KEY, s VARCHAR(3) CHARACTER SET latin1 NOT NULL, a INT NOT NULL DEFAULT 5,"
                + " g INT AS (id*2) VIRTUAL, KEY by_a (a)");
    follow(first, 0);
    replica.apply(put("'id':1", "'s':'é','a':1,'g':2"));

    replica.permit = null;
    replica.dataset = new Dataset("other", 1, "");
    follow(schemaOf("id INT PRIMARY KEY, s VARCHAR(9), g INT AS (id*3) VIRTUAL, KEY by_s (s)"), 0);
    replica.apply(put("'id':2", "'s':'日本語です','g':6"));
    replica.dataset = new Dataset("t", 1, "");
    follow(first, 0);
    assertThat(replica.rows()).containsExactly("1|é|1|2", "2|日本語です|null|6");
    assertThat(created()).contains("by_a", "by_s");
  }

  @Test
  void theFirstReleasesTableGainsItsDefinitionAndKeepsWhatItsUserAdded() {
    Entity.TableSchema schema =
        schemaOf(
            "k CHAR(2) CHARACTER SET latin1 PRIMARY KEY, n INT NOT NULL DEFAULT 3, g INT AS (n+1) STORED,"
                + " h INT AS (n+2) VIRTUAL, KEY by_n (n)");
    replica.store.define(replica.target("t"), withoutDefinition(schema), replica.dataset);
    replica.apply(put("'k':'US'", "'n':1,'g':2,'h':3"));
    replica.sql("ALTER TABLE t ADD note TEXT, ADD KEY mine (h)", "UPDATE t SET note='kept'");
    var identity = replica.store.identify(List.of(replica.target("t")));

    follow(schema, 0);
    assertThat(replica.select("*", "t WHERE k='us'")).containsExactly("US|1|2|3|kept");
    assertThat(created()).contains("char(2)", "NOT NULL DEFAULT", "STORED", "`by_n`", "`mine`");
    assertThat(replica.store.identify(List.of(replica.target("t")))).isEqualTo(identity);
  }

  @Test
  void aUserWhoMayNotAlterKeepsTheTableAsItIs() {
    Entity.TableSchema schema = schemaOf("id INT PRIMARY KEY, n INT NOT NULL, KEY by_n (n)");
    replica.store.define(replica.target("t"), withoutDefinition(schema), replica.dataset);
    String user = replica.db + "_writer";
    MYSQL.execute(
        "CREATE USER " + user + " IDENTIFIED BY 'p'",
        "GRANT SELECT, INSERT, UPDATE, DELETE ON " + replica.db + ".* TO " + user);
    ConnectionSettings login =
        new ConnectionSettings(MYSQL.url(replica.db), user, "p", Duration.ofMinutes(2));
    try (MySqlStore store = new MySqlStore(login, TimeSource.SYSTEM)) {
      store.follow(replica.target("t"), schema, partition(0, false));
      assertThat(columns()).containsExactly("id NO", "n YES");

      MYSQL.execute("GRANT CREATE, ALTER ON " + replica.db + ".* TO " + user);
    }
    try (MySqlStore store = new MySqlStore(login, TimeSource.SYSTEM)) {
      store.follow(replica.target("t"), schema, partition(0, false));
      assertThat(created()).contains("by_n");
    }
  }

  @Test
  void nothingIsAlteredUnderAPermitThatNoLongerHolds() {
    follow(schemaOf("id INT PRIMARY KEY, n INT"), 0);
    replica.permit = new Permit("target", new StateDocument(0, "{\"earlier\":1}"));
    assertThatThrownBy(() -> follow(schemaOf("id INT PRIMARY KEY"), 0))
        .isInstanceOf(StaleStateException.class);
    assertThat(columns()).hasSize(2);
  }

  @Test
  void whatOnlyALaxSessionStoresIsADatasetsAlone() {
    follow(schemaOf("id INT PRIMARY KEY, e ENUM('a'), d DATE, l CHAR(2) CHARACTER SET latin1"), 0);
    String errorValue = put("'id':1", "'e':''");
    String invalidDate = put("'id':2", "'d':'2025-02-31'");
    String lossy = put("'id':3", "'e':'','l':'語'");
    assertThat(replica.send(errorValue, invalidDate, lossy, put("'id':4", "'e':'b'")))
        .containsOnlyKeys(2, 3);
    assertThat(replica.select("id, CAST(e AS UNSIGNED), CAST(d AS CHAR)", "t"))
        .containsExactly("1|0|null", "2|null|2025-02-31");
    assertThat(replica.store.differing(replica.writes(errorValue, invalidDate))).isEmpty();

    replica.dataset = null;
    String template = ReplicaDatabase.template("update t set d = ’2025-04-31’", "");
    assertThat(replica.send(errorValue, invalidDate, template)).hasSize(3);
  }

  @Test
  void jsonThatRepeatsANameIsComparedByItsLastValue() {
    follow(schemaOf("id INT PRIMARY KEY, j JSON"), 0);
    replica.apply(put("'id':1", "'j':{'a':2}"));
    assertThat(replica.store.differing(replica.writes(put("'id':1", "'j':{'a':1,'a':2}"))))
        .isEmpty();
    assertThat(replica.store.differing(replica.writes(put("'id':1", "'j':{'a':2,'a':1}"))))
        .hasSize(1);
  }

  @Test
  void aDefinitionsTextStaysInItsClauseAndWhatTheServerRefusesCostsNothingElse() {
    Entity.TableSchema plain = schemaOf("id INT PRIMARY KEY, a INT, b INT, c INT, d CHAR(1)");
    String breakout = "1), extra INT DEFAULT (1";
    Map<String, ColumnTraits> columns =
        Map.of(
            "a", ColumnTraits.NONE.withDefault(breakout).withGenerated("1 /* ", true),
            "b", ColumnTraits.NONE.withDefault("no_such_function()").withOnUpdate(breakout),
            "c", ColumnTraits.NONE.withDefault("`id`+1"),
            "d", ColumnTraits.NONE.withCollation("x, extra INT"));
    List<Index> indexes =
        List.of(
            index("a`, ADD extra INT", Index.Kind.PLAIN, Index.Part.of("a")),
            index("f", Index.Kind.PLAIN, new Index.Part(null, breakout, 0, false)),
            index("refused", Index.Kind.SPATIAL, Index.Part.of("b")));
    String server = MYSQL.isMariaDb() ? TableDefinition.MARIADB : TableDefinition.MYSQL;
    follow(with(plain, new TableDefinition(server, columns, indexes)), 0);

    replica.apply(put("'id':1", ""));
    assertThat(replica.rows()).containsExactly("1|null|null|2|null");
    assertThat(created()).contains("KEY `a``, ADD extra INT`").doesNotContain("refused");
  }

  @ParameterizedTest
  @CsvSource({"ascii, Yek=, F00E9, 61F3B083A9", "sjis, YYdA, F8740, 61F3B89D80"})
  void aCodeWithoutACharacterIsKeptInAColumnThatTakesTwoSchemas(
      String charset, String bytes, String substitute, String stored) {
    replica.dataset = new Dataset("t", 2, "");
    follow(schemaOf("id INT PRIMARY KEY, s VARCHAR(2) CHARACTER SET utf8mb4"), 0, 1);
    Entity.TableSchema legacy = schemaOf("id INT PRIMARY KEY, s VARCHAR(2) CHARSET " + charset);
    follow(legacy, 0);
    String row =
        "{'origin':{'dataset':'t','epoch':1,'seq':0},"
            + "'meta':{'exact':{'s':{'charset':'%s','bytes':'%s','substituted':'a%c'}}},"
                .formatted(charset, bytes, Integer.parseInt(substitute, 16))
            + put("'id':1", "'s':'a?'").substring(1);
    replica.apply(row);
    follow(legacy, 1);
    assertThat(replica.select("HEX(s)", "t")).containsExactly(stored);
    assertThat(replica.store.differing(replica.writes(row))).isEmpty();
  }

  @Test
  void aCollationThatTheServerLacksBecomesTheNearest() {
    Map<String, String> nearest =
        MYSQL.isMariaDb()
            ? Map.of(
                "utf8mb4_0900_ai_ci", "utf8mb4_uca1400_nopad_ai_ci",
                "utf8mb4_de_pb_0900_as_cs", "utf8mb4_uca1400_german2_nopad_as_cs",
                "utf8mb4_ja_0900_as_cs_ks", "utf8mb4_uca1400_nopad_as_cs",
                "utf8mb4_0900_bin", "utf8mb4_nopad_bin",
                "gb18030_chinese_ci", "utf8mb4_general_ci",
                "utf8_bin", "utf8mb3_bin")
            : Map.of(
                "utf8mb4_uca1400_nopad_ai_ci", "utf8mb4_0900_ai_ci",
                "utf8mb4_uca1400_ai_ci", "utf8mb4_unicode_520_ci",
                "utf8mb3_uca1400_polish_ai_ci", "utf8mb3_polish_ci",
                "utf8mb4_uca1400_czech_nopad_as_cs", "utf8mb4_cs_0900_as_cs",
                "latin1_nopad_bin", "utf8mb4_0900_bin",
                "latin1_swedish_nopad_ci", "latin1_swedish_ci");
    Entity.TableSchema plain = schemaOf("id INT PRIMARY KEY, s CHAR(1)");
    nearest.forEach(
        (given, expected) -> {
          Map<String, ColumnTraits> traits = Map.of("s", ColumnTraits.NONE.withCollation(given));
          follow(with(plain, new TableDefinition(null, traits, List.of())), 0);
          assertThat(columns()).contains("s YES " + expected);
        });
  }

  /** As the source would publish such a table. */
  private Entity.TableSchema schemaOf(String body) {
    replica.sql("DROP TABLE IF EXISTS origin", "CREATE TABLE origin (" + body + ")");
    return Io.get(
        () -> {
          try (Connection connection = MYSQL.connect(replica.db)) {
            TableDescription table =
                TableCatalog.describe(connection, new TableName(replica.db, "origin"))
                    .orElseThrow();
            return new Entity.TableSchema(
                table.columns().stream()
                    .map(its -> new Entity.Column(its.name(), its.type().sql(), its.nullable()))
                    .toList(),
                List.of(table.keyColumns().get(0).name()),
                TableDefinitions.ofTable(connection, table, table.columns()).json());
          }
        });
  }

  private static Entity.TableSchema with(Entity.TableSchema schema, TableDefinition definition) {
    return new Entity.TableSchema(schema.columns(), schema.key(), definition.json());
  }

  private static Entity.TableSchema withoutDefinition(Entity.TableSchema schema) {
    return new Entity.TableSchema(schema.columns(), schema.key());
  }

  private static Index index(String name, Index.Kind kind, Index.Part part) {
    return new Index(name, kind, List.of(part), null, false);
  }

  private void follow(Entity.TableSchema schema, int... livePartitions) {
    for (int number : livePartitions) {
      replica.store.follow(replica.target("t"), schema, partition(number, false));
    }
  }

  private DatasetPartition partition(int number, boolean filling) {
    return new DatasetPartition(replica.dataset, number, filling, replica.permit, PERMIT.check());
  }

  private String created() {
    return MYSQL.query("SHOW CREATE TABLE " + replica.db + ".t").get(0).get(1);
  }

  private List<String> columns() {
    return MYSQL
        .query(
            "SELECT CONCAT_WS(' ',COLUMN_NAME,IS_NULLABLE,COLLATION_NAME) FROM information_schema.COLUMNS"
                + " WHERE TABLE_SCHEMA='%s' AND TABLE_NAME='t' ORDER BY ORDINAL_POSITION"
                    .formatted(replica.db))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }
}
