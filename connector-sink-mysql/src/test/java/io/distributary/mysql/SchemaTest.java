package io.distributary.mysql;

import static io.distributary.mysql.ReplicaDatabase.put;
import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Target;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SchemaTest {
  /** The column's type, the schema's, and the column's afterwards. */
  private static final String WIDENINGS =
      """
      int            ¦ bigint          ¦ bigint
      bigint         ¦ int             ¦ bigint
      int            ¦ int unsigned    ¦ bigint
      bigint         ¦ bigint unsigned ¦ decimal(20,0)
      decimal(6,2)   ¦ decimal(5,4)    ¦ decimal(8,4)
      int            ¦ decimal(4,2)    ¦ decimal(12,2)
      bit(3)         ¦ bit(9)          ¦ bit(9)
      float          ¦ double          ¦ double
      double         ¦ int             ¦ double
      varchar(5)     ¦ varchar(50)     ¦ varchar(50)
      varchar(50)    ¦ char(5)         ¦ varchar(50)
      char(5)        ¦ varchar(3)      ¦ varchar(5)
      varchar(50)    ¦ text            ¦ text
      text           ¦ varchar(50)     ¦ text
      text           ¦ longtext        ¦ longtext
      varchar(5)     ¦ int             ¦ varchar(13)
      binary(2)      ¦ binary(4)       ¦ varbinary(4)
      date           ¦ datetime(3)     ¦ datetime(3)
      time(6)        ¦ time            ¦ time(6)
      enum('a','b)') ¦ enum('c''','a') ¦ enum('a','b)','c''')
      enum('abc')    ¦ varchar(2)      ¦ varchar(3)
      point          ¦ polygon         ¦ geometry
      """;

  @AutoClose final ReplicaDatabase replica = new ReplicaDatabase();

  private List<String> columns(String fields) {
    return MYSQL
        .query(
            "SELECT CONCAT_WS(' ',%s) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA='%s'"
                    .formatted(fields, replica.db)
                + " AND TABLE_NAME='t' ORDER BY ORDINAL_POSITION")
        .stream()
        .map(row -> row.get(0).replaceAll("int\\(\\d+\\)", "int"))
        .toList();
  }

  private void defineColumn(List<String[]> cases, int which) {
    replica.define(
        1,
        Stream.concat(
                Stream.of("id int"),
                IntStream.range(0, cases.size()).mapToObj(i -> "c" + i + " " + cases.get(i)[which]))
            .toArray(String[]::new));
  }

  @Test
  void aTableThatIsDroppedAsItIsAlteredCountsAsWiped() throws Exception {
    replica.define(1, "id int");
    CompletableFuture<Void> altering;
    try (Connection other = MYSQL.connect("");
        Statement statement = other.createStatement()) {
      statement.execute("LOCK TABLES " + replica.db + ".t WRITE");
      altering = CompletableFuture.runAsync(() -> replica.define(1, "id int", "added int"));
      String waiting =
          "SELECT 1 FROM information_schema.PROCESSLIST WHERE STATE LIKE 'Waiting for table%'"
              + " AND INFO LIKE 'ALTER TABLE%"
              + replica.db
              + "%'";
      while (MYSQL.query(waiting).isEmpty() && !altering.isDone()) {
        Thread.sleep(10);
      }
      statement.execute("DROP TABLE " + replica.db + ".t");
    }
    assertThatThrownBy(altering::join).hasCauseInstanceOf(StaleStateException.class);
  }

  @Test
  void widensAndNeverNarrows() {
    List<String[]> cases = TemplatesTest.cases(WIDENINGS);
    List<String> widest = cases.stream().map(each -> each[2]).toList();
    for (int which : new int[] {0, 1, 1, 0}) {
      defineColumn(cases, which);
    }
    assertThat(columns("COLUMN_TYPE").subList(1, cases.size() + 1)).isEqualTo(widest);
  }

  @Test
  void aUsersColumnKeepsItsOtherAttributes() {
    replica.sql(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, own INT,"
            + " s VARCHAR(2) CHARACTER SET latin1 NOT NULL DEFAULT 'x' COMMENT 'it''s, mine')");
    replica.define(1, "ID bigint", "s varchar(9)", "added text");
    assertThat(columns("COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, EXTRA, COLUMN_COMMENT"))
        .map(column -> column.replaceAll(" +", " ").strip())
        .containsExactly(
            "id bigint NO auto_increment",
            "own int YES",
            "s varchar(9) NO it's, mine",
            "added text YES");
    replica.apply(put("'id':1", ""));
    assertThat(replica.select("s, CHARSET(s)", "t")).containsExactly("x|latin1");
  }

  @Test
  void stringKeysAreValidAndExact() {
    replica.define(3, "a longtext", "b varchar(2000)", "c char(2)");
    replica.apply(
        put("'a':'x','b':'y','c':'z'", ""),
        put("'a':'X','b':'y','c':'z'", ""),
        put("'a':'x','b':'y','c':'z '", ""),
        put("'a':'" + "😀".repeat(383) + "','b':'','c':''", ""));
    assertThat(replica.rows()).hasSize(4);
    assertThat(replica.store.hasIndependentRows(replica.target("t"))).isTrue();
    replica.define(3, "a longtext", "b varchar(2000)", "c char(2)");
  }

  @Test
  void aRowTooWideForUtf8mb4GoesOffRow() {
    replica.define(1, "id int", "a varchar(30000)");
    replica.define(1, "id int", "a varchar(30000)", "b varchar(9000)", "c varchar(9000)");
    assertThat(columns("COLUMN_TYPE")).containsExactly("int", "mediumtext", "text", "text");
  }

  @Test
  void whatCannotBeUsedIsABadRecord() {
    replica.define(1, "id int", "b blob");
    Map.of(
            "x int, DROP b", "not a MySQL type",
            "x enum('a') DEFAULT 'a'", "not a MySQL type",
            "x varchar", "needs a length",
            "x decimal(99,2)", "refuses the schema",
            "x datetime(9)", "refuses the schema",
            "b text", "cannot safely be widened")
        .forEach(
            (column, cause) ->
                assertThatThrownBy(() -> replica.define(1, "id int", column))
                    .isInstanceOf(BadRecordException.class)
                    .hasMessageContaining(cause));
    assertThatThrownBy(() -> replica.define(1, "other int")).hasMessageContaining("primary key");
    assertThatThrownBy(() -> replica.define(1, "id json")).hasMessageContaining("no key type");
    assertThat(columns("COLUMN_NAME")).containsExactly("id", "b");
  }

  @Test
  void aDatasetsOwnTableFollowsChangesOfTypeAndKeyAndKeepsItsIdentity() {
    replica.dataset = new Dataset("it's", 1, "");
    List<Target> target = List.of(replica.target("t"));
    replica.define(1, "id int", "a datetime", "b varchar(9)", "c int");
    replica.apply(put("'id':1", "'a':'2026-03-01T10:00:00','b':'x','c':1"), put("'id':2", "'c':1"));
    Map<Target, String> identity = replica.store.identify(target);

    replica.define(1, "id int", "a timestamp", "b int", "c int");
    assertThat(columns("COLUMN_NAME, COLUMN_TYPE"))
        .contains("b int", "b_old_1 varchar(9)", "a timestamp");

    replica.define(2, "id varchar(9)", "c int");
    replica.apply(put("'id':'1','c':2", ""));
    assertThat(replica.select("id, c", "t")).containsExactly("1|1", "1|2", "2|1");

    replica.define(1, "c int", "id varchar(9)");
    assertThat(replica.store.identify(target)).isEqualTo(identity);
    replica.apply(put("'c':1", ""));
    assertThat(replica.rows()).containsExactly("1|null");
  }

  @Test
  void aDatasetStopsAtAChangeThatIsNotSafe() {
    replica.dataset = new Dataset("t", 2, "");
    replica.define(1, "at datetime(6)", "a int", "b blob");
    replica.define(1, "at datetime(6)", "a varchar(20)");
    assertThat(columns("COLUMN_TYPE")).contains("varchar(20)");
    assertThatThrownBy(() -> replica.define(1, "at datetime(6)", "b json"))
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("alter it by hand");
    // A sweep would read these keys with six decimals, and take every row for stale.
    assertThatThrownBy(() -> replica.define(1, "at datetime")).hasMessageContaining("primary key");
  }

  @Test
  void tasksDefineOneTableAtOnce() {
    Target target = replica.target("t");
    CompletableFuture<?>[] tasks = new CompletableFuture<?>[4];
    for (int i = 0; i < tasks.length; i++) {
      List<Entity.Column> columns =
          List.of(
              new Entity.Column("id", "int", false),
              new Entity.Column("s", "varchar(" + (10 + i) + ")", true),
              new Entity.Column("c" + i % 2, "int", true));
      Runnable define =
          () -> {
            try (MySqlStore store = ReplicaDatabase.open(MYSQL.url(replica.db))) {
              store.define(target, new Entity.TableSchema(columns, List.of("id")), null);
            }
          };
      tasks[i] = CompletableFuture.runAsync(define, task -> new Thread(task).start());
    }
    CompletableFuture.allOf(tasks).join();
    assertThat(columns("COLUMN_NAME, COLUMN_TYPE"))
        .containsExactlyInAnyOrder("id int", "s varchar(13)", "c0 int", "c1 int");
  }
}
