package io.distributary.mysql;

import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.TimeSource;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A database of one test's own, and the store that writes to it. In messages, an apostrophe stands
 * for a double quote, and a right quotation mark for an apostrophe.
 */
final class ReplicaDatabase implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  final String db = "replica" + COUNT.incrementAndGet();
  final MySqlStore store;

  /** What the writes belong to, or null. */
  Dataset dataset;

  /** What the writes may evict rows under, or null. */
  Permit permit;

  private final MessageDecoder decoder = new MessageDecoder();

  ReplicaDatabase() {
    MYSQL.execute("CREATE DATABASE " + db);
    store = open(MYSQL.url(db));
  }

  static MySqlStore open(String url) {
    return new MySqlStore(
        new ConnectionSettings(url, MySqlServer.USER, MySqlServer.PASSWORD, Duration.ofMinutes(2)),
        TimeSource.SYSTEM);
  }

  static String message(String table, String key, String action, String entity) {
    return "{'location':{'store':'mysql','db':'shop','table':'%s'%s},'action':'%s'%s}"
        .formatted(
            table,
            key == null ? "" : ",'key':{" + key + "}",
            action,
            entity == null ? "" : ",'entity':{" + entity + "}");
  }

  /** The short forms write to the table {@code t}. */
  static String put(String key, String fields) {
    return message("t", key, "put", fields);
  }

  static String patch(String key, String fields) {
    return message("t", key, "patch", fields);
  }

  static String delete(String key) {
    return message("t", key, "delete", null);
  }

  static String action(String action, String entity) {
    return message("t", null, action, entity);
  }

  static String template(String sql, String params) {
    return action("sql", "'template':'" + sql + "','params':[" + params + "]");
  }

  static String json(String message) {
    return message.replace('\'', '"').replace('’', '\'');
  }

  /** For a connector that writes to this database. */
  Map<String, String> settings() {
    return new HashMap<>(
        Map.of(
            "connection.url", MYSQL.url(db),
            "connection.user", MySqlServer.USER,
            "connection.password", MySqlServer.PASSWORD));
  }

  void sql(String... statements) {
    MYSQL.execute(
        Stream.concat(Stream.of("USE " + db), Stream.of(statements)).toArray(String[]::new));
  }

  /** Each row's values with bars between. */
  List<String> select(String columns, String table) {
    return MYSQL.query("SELECT " + columns + " FROM " + db + "." + table).stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  List<String> rows() {
    return select("*", "t");
  }

  Target target(String table) {
    return store.resolve(new Location.MySql("shop", table, null), table);
  }

  /** Columns are written as "name type"; those of the key come first. */
  void define(int keyColumns, String... columns) {
    List<Entity.Column> parsed =
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Entity.Column(parts[0], parts[1], true))
            .toList();
    List<String> key = parsed.stream().limit(keyColumns).map(Entity.Column::name).toList();
    store.define(target("t"), new Entity.TableSchema(parsed, key), dataset);
  }

  Message decode(String message) {
    return decoder.decode(json(message).getBytes(UTF_8));
  }

  Target targetOf(Message message) {
    SourceLocation source = SourceLocation.of(message.location());
    return store.resolve(source.location(), source.table());
  }

  Write write(String text) {
    return write(decode(text));
  }

  Write write(Message message) {
    return new Write(
        targetOf(message),
        message.action(),
        message.entity(),
        message.location().rowId(),
        message.location() instanceof Location.MySql table ? table.key() : null,
        message.expiry(),
        message.jsonNulls(),
        new Lease(0, TimeSource.SYSTEM),
        dataset,
        permit,
        Reach.SERVING);
  }

  List<Write> writes(String... messages) {
    return Stream.of(messages).map(this::write).toList();
  }

  /** Writes one batch as the engine does. Returns the cause for each position that was rejected. */
  Map<Integer, String> send(List<Write> writes) {
    IdentityHashMap<Write, Integer> positions = new IdentityHashMap<>();
    writes.forEach(write -> positions.put(write, positions.size()));
    Map<Integer, String> causes = new TreeMap<>();
    List<Write> left = new ArrayList<>(writes);
    // One call finds what can be judged without the server, and one more all the rest.
    for (int call = 1; call <= 3; call++) {
      try {
        store.write(left, List.of());
        return causes;
      } catch (RejectedWritesException e) {
        e.rejections().forEach(bad -> causes.put(positions.get(bad.write()), bad.cause()));
        left.removeIf(write -> causes.containsKey(positions.get(write)));
      }
    }
    throw new AssertionError("The store keeps finding bad records: " + causes);
  }

  Map<Integer, String> send(String... messages) {
    return send(writes(messages));
  }

  void apply(String... messages) {
    assertThat(send(messages)).isEmpty();
  }

  /** The cause for which the message is a bad record. */
  String refusal(String message) {
    Map<Integer, String> causes = send(message);
    assertThat(causes).as(message).hasSize(1);
    return causes.get(0);
  }

  @Override
  public void close() {
    store.close();
    MYSQL.execute("DROP DATABASE IF EXISTS " + db);
  }
}
