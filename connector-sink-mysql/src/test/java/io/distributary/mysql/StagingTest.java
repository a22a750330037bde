package io.distributary.mysql;

import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.sandbox.Await;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StagingTest {
  private static final String LATER = ",'expire_at':4000000000000";

  @AutoClose final ReplicaDatabase replica = new ReplicaDatabase();

  private static String redis(String key, String action, String rest) {
    return "{'location':{'store':'redis','db':3,'key':'%s'},'action':'%s'%s}"
        .formatted(key, action, rest);
  }

  private static String es(String id, String action, String entity) {
    return "{'location':{'store':'es','index':'games'%s},'action':'%s','entity':{%s}}"
        .formatted(id == null ? "" : ",'id':'" + id + "'", action, entity);
  }

  private Staging format(Connection connection, String table) throws SQLException {
    TableName name = new TableName(replica.db, table);
    return Staging.of(TableCatalog.describe(connection, name).orElseThrow()).orElseThrow();
  }

  /** The table's rows as a source hands them on. */
  private void assertHandsOn(String table, String... expected) throws SQLException {
    try (Connection connection = MYSQL.connect(replica.db)) {
      Staging format = format(connection, table);
      List<Message> messages =
          Sql.query(
              connection,
              "SELECT " + Sql.quoteAll(format.columns()) + " FROM " + table + " ORDER BY 1",
              row -> {
                List<byte[]> cells = new ArrayList<>();
                while (cells.size() < format.columns().size()) {
                  cells.add(row.getBytes(cells.size() + 1));
                }
                return format.message(table, cells);
              });
      assertThat(messages.stream().map(StagingTest::text))
          .isEqualTo(Stream.of(expected).map(replica::decode).map(StagingTest::text).toList());
    }
  }

  private static String text(Message message) {
    return new String(MessageEncoder.encode(message), UTF_8);
  }

  @Test
  void redisKeysBehaveAsInRedisHoweverTheyAreBatched() throws SQLException {
    String[] messages = {
      redis("a", "hset", ",'entity':{'fields':{'x':1,'y':2}}" + LATER),
      redis("a", "patch", ",'entity':{'z':[3]}"),
      redis("a", "hdel", ",'entity':{'fields':['x']}"),
      redis("A ", "set", ",'entity':{'value':'old'}" + LATER),
      redis("A ", "set", ",'entity':{'value':'new'}"),
      redis("A ", "hset", ",'entity':{'fields':{'x':1}}"),
      redis("emptied", "put", ",'entity':{'x':1}" + LATER),
      redis("emptied", "hset", ",'entity':{'fields':{'x':null}}"),
      redis("emptied", "hset", ",'entity':{'fields':{'y':1}}"),
      redis("expired", "put", ",'entity':{'x':1}"),
      redis("expired", "expire", ",'expire_at':1000000000000"),
      redis("expired", "patch", ",'entity':{'x':2}"),
      redis("json", "set", ",'entity':{'value':{'x':1}}" + LATER),
      redis("json", "patch", ",'entity':{'y':2}"),
      redis("json", "expire", ",'expire_at':null"),
      redis("missing", "expire", LATER),
      redis("k".repeat(769), "set", ",'entity':{'value':1}")
    };
    for (int size : new int[] {1, 4, messages.length}) {
      assertThat(rejectedInBatchesOf(size, replica.writes(messages))).containsExactly(5, 16);
      assertHandsOn(
          "redis_3",
          redis("A ", "set", ",'entity':{'value':'new'}"),
          redis("a", "put", ",'entity':{'y':2,'z':[3]}" + LATER),
          redis("emptied", "put", ",'entity':{'y':1}"),
          redis("json", "set", ",'entity':{'value':'{\\'x\\':1,\\'y\\':2}'}"));
      replica.sql("DELETE FROM redis_3");
    }
  }

  @Test
  void setsBehaveAsInRedisAndATableOfVersion1KeepsItsRows() throws SQLException {
    String text = redis("text", "set", ",'entity':{'value':'x'}");
    replica.apply(text);
    try (Connection connection = MYSQL.connect(replica.db)) {
      assertThat(format(connection, "redis_3").comment()).contains(" v1 ");
    }
    List<Write> writes =
        replica.writes(
            redis("s", "sadd", ",'entity':{'members':['b',7,'a']}" + LATER),
            redis("s", "srem", ",'entity':{'members':['b','absent']}"),
            redis("s", "zadd", ",'entity':{'members':{'a':1}}"),
            redis("s", "hset", ",'entity':{'fields':{'a':1}}"),
            redis("text", "sadd", ",'entity':{'members':['a']}"),
            redis("z", "sadd", ",'entity':{'members':['a'],'replace':true}" + LATER),
            redis("z", "srem", ",'entity':{'members':['a']}"),
            redis("z", "zadd", ",'entity':{'members':{'a':1,'b':2,'c':3}}"),
            redis("z", "zadd", ",'entity':{'members':{'a':-0.5}}"),
            redis("z", "zrem", ",'entity':{'members':['c']}"));
    String[] expected = {
      redis("s", "sadd", ",'entity':{'members':['7','a'],'replace':true}" + LATER),
      text,
      redis("z", "zadd", ",'entity':{'members':{'a':-0.5,'b':2},'replace':true}")
    };
    for (int size : new int[] {1, writes.size()}) {
      assertThat(rejectedInBatchesOf(size, writes)).containsExactly(2, 3, 4);
      assertHandsOn("redis_3", expected);
      assertThat(replica.store.differing(replica.writes(expected))).isEmpty();
      replica.sql("DELETE FROM redis_3 WHERE type <> 'string'");
    }
  }

  private List<Integer> rejectedInBatchesOf(int size, List<Write> writes) {
    List<Integer> rejected = new ArrayList<>();
    for (int from = 0; from < writes.size(); from += size) {
      for (int at :
          replica.send(writes.subList(from, Math.min(from + size, writes.size()))).keySet()) {
        rejected.add(from + at);
      }
    }
    return rejected;
  }

  @Test
  void expiredKeysAreRemoved() {
    long soon = System.currentTimeMillis() + 300;
    replica.apply(redis("brief", "put", ",'entity':{'x':1},'expire_at':" + soon));
    Await.until("the expiry", () -> System.currentTimeMillis() > soon);
    replica.apply(redis("other", "put", ",'entity':{'x':1}"));
    assertThat(replica.select("redis_key", "redis_3")).containsExactly("other");
  }

  @Test
  void documentsKeepEveryDigitAndCanBeComparedAndScanned() throws SQLException {
    String number = "'n':0.12345678901234567890123";
    replica.apply(es("a:1", "put", number + ",'o':{'x':1}"), es("b", "put", ""));
    replica.apply(
        es("a:1", "patch", "'o':{'y':null}"), es("b", "delete", ""), es("c", "patch", "'x':1"));
    String stored = es("a:1", "put", number + ",'o':{'y':null}");
    assertHandsOn("games", stored);

    List<Write> writes = replica.writes(stored, es("b", "delete", ""), es("c", "put", ""));
    assertThat(replica.store.differing(writes)).containsExactly(writes.get(2));
    assertThat(replica.store.scan(writes.get(0).target(), RowScan.Scope.EVERYTHING).nextPage())
        .containsExactly(new RowScan.RowName("a:1", null));
  }

  @Test
  void anIndexsSchemasAddUp() throws SQLException {
    define("'mappings':{'properties':{'a':{'type':'text'}}},'settings':{'number_of_shards':2}");
    define("'mappings':{'properties':{'b':{'type':'long'}}}");
    assertThatThrownBy(() -> define("'mappings':{'properties':{'a':{'type':'long'}}}"))
        .isInstanceOf(BadRecordException.class);
    String both =
        "'mappings':{'properties':{'a':{'type':'text'},'b':{'type':'long'}}},"
            + "'settings':{'number_of_shards':2}";
    try (Connection connection = MYSQL.connect(replica.db)) {
      Staging format = format(connection, "games");
      assertThat(format.schema(connection, replica.db))
          .isEqualTo(replica.decode(es(null, "schema", both)).entity());
      define("'mappings':{'properties':{'a':{'type':'text'}}}");
      assertThat(format(connection, "games")).isEqualTo(format);
    }
  }

  @Test
  void stagingTablesAndOthersAreKeptApart() {
    replica.sql("CREATE TABLE games (id VARCHAR(9) PRIMARY KEY, document TEXT)");
    Map<Integer, String> causes =
        replica.send(es("a", "put", ""), redis("k", "set", ",'entity':{'value':1}"));
    assertThat(causes).containsOnlyKeys(0);
    assertThat(replica.refusal(ReplicaDatabase.message("redis_3", null, "delete", "'where':{}")))
        .contains("staging table");

    replica.sql("ALTER TABLE redis_3 COMMENT 'distributary staging v3 redis 3'");
    assertThatThrownBy(() -> replica.send(redis("k", "delete", "")))
        .hasMessageContaining("upgrade");
  }

  private void define(String entity) {
    Message schema = replica.decode(es(null, "schema", entity));
    replica.store.define(replica.targetOf(schema), schema.entity(), null);
  }
}
