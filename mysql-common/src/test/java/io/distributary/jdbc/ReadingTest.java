package io.distributary.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.protocol.ColumnType;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Ports;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest {
  private static MySqlServer server;
  private static MySqlPool pool;
  private static int tables;

  @BeforeAll
  static void start() {
    server = new MySqlServer().timeZone("+08:00").start();
    server.execute("CREATE DATABASE d");
    pool = pool(server.url("d"), MySqlServer.USER, MySqlServer.PASSWORD);
  }

  @AfterAll
  static void stop() {
    pool.close();
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          bigint unsigned  | 18446744073709551615          | 18446744073709551615
          int(5) zerofill  | 42                            | 42
          tinyint(1)       | -128                          | -128
          decimal(35,30)   | -0.000000000000000000000000000001 | -0.000000000000000000000000000001
          decimal(6,2) zerofill | 1.5                      | 1.50
          float            | 1.2345678                     | 1.2345678
          float            | 3.402823466e38                | 3.402823466E+38
          float(7,2)       | 12345.67                      | 12345.67
          double           | 1.7976931348623157e308        | 1.7976931348623157e308
          bit(64)          | 18446744073709551615          | 18446744073709551615
          year             | 0                             | 0
          date             | '1000-01-01'                  | "1000-01-01"
          date             | '0000-00-00'                  | "0000-00-00"
          time(6)          | '-838:59:58.000001'           | "-838:59:58.000001"
          datetime(6)      | '2026-03-01 10:00:00.123456'  | "2026-03-01T10:00:00.123456"
          timestamp        | FROM_UNIXTIME(86400)          | "1970-01-02T00:00:00Z"
          varchar(9) charset latin1 | CONCAT('é"',CHAR(1 USING ascii)) | "é\\"\\u0001"
          text             | '寿司🍣'                       | "寿司🍣"
          binary(3)        | X'FF'                         | "/wAA"
          point            | POINT(0,0)                    | "AAAAAAEBAAAAAAAAAAAAAAAAAAAAAAAAAA=="
          set('a','b''c')  | 3                             | "a,b'c"
          json             | ' [1, null] '                 | [1, null]
          json             | NULL                          | null
          """)
  void readsEachTypeExactly(String type, String stored, String json) throws SQLException {
    try (Connection connection = pool.connection()) {
      TableDescription table = create(connection, "c " + type + " NULL", "(" + stored + ")");
      ColumnType read = table.columns().get(0).type();
      String sql =
          "SELECT " + ColumnReader.expression(read, "c") + " FROM " + table.name().quoted();
      assertThat(
              Sql.query(connection, sql, row -> ColumnReader.value(read, row.getBytes(1)).json()))
          .containsExactly(json);
    }
  }

  @Test
  void integerKeysInRunsAndGapsFindJustTheirRows() throws SQLException {
    List<String> ids = new ArrayList<>(List.of("999999999999999999", "1000000000000000000"));
    LongStream.range(-40, 6000).forEach(id -> ids.add(Long.toString(id)));
    Random random = new Random(1);
    try (Connection connection = pool.connection()) {
      TableDescription table =
          create(connection, "c BIGINT PRIMARY KEY", "(" + String.join("),(", ids) + ")");
      for (int gapEvery : new int[] {2, 3, 16, 17, 40, 5000}) {
        List<String> asked = ids.stream().filter(id -> random.nextInt(gapEvery) > 0).toList();
        String condition =
            IntegerKeys.anyOf(table.columns().get(0), asked.stream().map(List::of).toList());
        String sql = "SELECT c FROM " + table.name().quoted() + " WHERE " + condition;
        assertThat(new TreeSet<>(Sql.query(connection, sql, row -> row.getString(1))))
            .isEqualTo(new TreeSet<>(asked));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          bigint unsigned            | 0;9223372036854775808;18446744073709551615
          float                      | -0.1;0.1;1e30
          decimal(30,10)             | -1.5;12345678901234567890.0000000001;12345678901234567890.0000000002
          enum('z','a','m')          | 'z';'a';'m'
          set('z','a')               | '';'z';'z,a'
          bit(9)                     | 0;255;341
          varchar(9) charset latin1  | '';'é';'Z'
          varchar(9)                 | 'a''b';'B';'寿'
          varbinary(4)               | X'';X'00';X'FF00'
          time(3)                    | '-100:00:00.5';'-9:00:00';'100:00:00'
          timestamp(3)               | 0;'2001-01-01 00:00:00.5';'2030-01-01'
          """)
  void pagesAndFindsByAnyKey(String type, String values) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (String a : values.split(";", -1)) {
      for (String b : values.split(";", -1)) {
        rows.add("(" + a + "," + b + ")");
      }
    }
    try (Connection connection = pool.connection()) {
      TableDescription table =
          create(
              connection,
              "a %1$s NOT NULL, b %1$s NOT NULL, PRIMARY KEY (a, b DESC)".formatted(type),
              String.join(",", rows));
      ColumnType read = table.columns().get(0).type();
      String select = ColumnReader.expression(read, "a") + "," + ColumnReader.expression(read, "b");
      Sql.Mapper<List<String>> key =
          row ->
              List.of(
                  ColumnReader.text(read, row.getBytes(1)),
                  ColumnReader.text(read, row.getBytes(2)));
      List<List<String>> seen = new ArrayList<>();
      for (int page = 0; page < 6; page++) {
        List<String> after = seen.isEmpty() ? List.of() : seen.get(seen.size() - 1);
        seen.addAll(Sql.query(connection, KeyPager.page(table, select, after, 2), key));
      }
      assertThat(seen).hasSize(9).doesNotHaveDuplicates();

      String where = KeyPredicates.anyOf("", table.keyColumns(), seen.subList(2, 7));
      String sql = "SELECT " + select + " FROM " + table.name().quoted() + " WHERE " + where;
      assertThat(Sql.query(connection, sql, key))
          .containsExactlyInAnyOrderElementsOf(seen.subList(2, 7));
    }
  }

  @Test
  void everyFloatSurvivesTheServersReadingAsDouble() {
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      float value = Float.intBitsToFloat(random.nextInt());
      if (Float.isFinite(value)) {
        assertThat((float) Double.parseDouble(ColumnReader.floatText(value))).isEqualTo(value);
      }
    }
  }

  @Test
  void describesConstraintsToAUserWhoMayOnlySelect() {
    server.execute(
        "CREATE TABLE d.parent (id INT PRIMARY KEY)",
        "CREATE TABLE d.`chi``ld` (id INT AUTO_INCREMENT PRIMARY KEY, p INT, j JSON, u CHAR(3) UNIQUE,"
            + " g INT AS (p + 1), FOREIGN KEY (p) REFERENCES d.parent (id) ON DELETE CASCADE)",
        "CREATE USER reader IDENTIFIED BY 'pw'",
        "GRANT SELECT ON d.* TO reader");
    TableName name = new TableName("d", "chi`ld");
    try (MySqlPool reader = pool(server.url("d") + "?sslMode=DISABLED", "reader", "pw")) {
      TableDescription table = reader.call("", c -> TableCatalog.describe(c, name)).orElseThrow();
      assertThat(table.foreignKeys())
          .containsExactly(
              new TableDescription.ForeignKey(
                  List.of("p"),
                  new TableName("d", "parent"),
                  List.of("id"),
                  "CASCADE",
                  "RESTRICT"));
      assertThat(table.column("J").orElseThrow().type().name()).isEqualTo("json");
      assertThat(table.column("g").orElseThrow().generated()).isTrue();
      assertThat(table.uniqueKeys())
          .extracting(TableDescription.UniqueIndex::name)
          .containsExactly("u");

      String before = reader.call("", c -> TableCatalog.definition(c, name));
      server.execute("INSERT INTO d.`chi``ld` (u) VALUES ('a')");
      String after = reader.call("", c -> TableCatalog.definition(c, name));
      assertThat(after).isEqualTo(before);
      assertThatThrownBy(() -> reader.run("empty it", c -> Sql.execute(c, "DELETE FROM parent")))
          .isInstanceOf(SettingException.class)
          .hasMessageContainingAll("connection.user", "DELETE");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"('secret',1)", "('b','secret')", "('secret-too-long',1)", "(NULL,1)"})
  void badDataIsNamedWithoutItsValue(String row) throws SQLException {
    try (Connection connection = pool.connection()) {
      String table =
          create(connection, "k CHAR(6) PRIMARY KEY, n INT", "('secret',1)").name().quoted();
      assertThatThrownBy(() -> Sql.execute(connection, "INSERT INTO " + table + " VALUES " + row))
          .isInstanceOfSatisfying(
              SQLException.class,
              e -> {
                assertThat(SqlFailure.of(e).kind()).isEqualTo(SqlFailure.Kind.BAD_DATA);
                assertThat(SqlFailure.of(e).message()).doesNotContain("secret");
              });
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://admin:hunter2@%s/d",
        "jdbc:mysql://%s/d?user=admin&password=hunter2",
        "jdbc:mysql://%s/d?password=hunter2%%zz",
        "jdbc:mysql://%s/d?password=hunter2&allowLoadLocalInfile=true",
        "mysql://admin:hunter2@%s/d"
      })
  void aPasswordInTheUrlIsNeverQuoted(String url) {
    assertThatThrownBy(
            () -> {
              try (MySqlPool wrong = pool(url.formatted(server.address()), null, null)) {
                wrong.call("log in", ServerInfo::of);
              }
            })
        .isInstanceOf(SettingException.class)
        .hasNoCause()
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aServerThatIsDownIsTransient() {
    try (MySqlPool down = pool("jdbc:mysql://127.0.0.1:" + Ports.free() + "/d", "u", "p")) {
      assertThatThrownBy(() -> down.call("log in", ServerInfo::of))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("host and port");
    }
  }

  private static MySqlPool pool(String url, String user, String password) {
    return new MySqlPool(
        new ConnectionSettings(url, user, password, Duration.ofSeconds(60)), "test", 1, Map.of());
  }

  private static TableDescription create(Connection connection, String columns, String rows)
      throws SQLException {
    TableName name = new TableName("d", "t" + tables++);
    Sql.execute(connection, "CREATE TABLE " + name.quoted() + " (" + columns + ")");
    Sql.execute(connection, "INSERT INTO " + name.quoted() + " VALUES " + rows);
    return TableCatalog.describe(connection, name).orElseThrow();
  }

  @Test
  void aLostConnectionIsAnOutageAlsoWhereTheDriverWrapsIt() {
    SQLException lost = new SQLException("Communications link failure", "08S01");

    assertThat(SqlFailure.of(new SQLException("Could not retrieve a status", "S1000", lost)).kind())
        .isEqualTo(SqlFailure.Kind.TRANSIENT);
    assertThat(SqlFailure.of(new SQLException("Some mistake", "S1000")).kind())
        .isEqualTo(SqlFailure.Kind.FATAL);
  }
}
