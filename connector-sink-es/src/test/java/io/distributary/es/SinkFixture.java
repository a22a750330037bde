package io.distributary.es;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Messages;
import io.distributary.protocol.Origin;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A topic, table and index of one test's own. JSON is written with single quotes. */
abstract class SinkFixture {
  private static final AtomicInteger NAMES = new AtomicInteger();

  final String name = "test" + NAMES.incrementAndGet();
  final Topic topic = new Topic(name, 1);

  private final List<SinkDriver> drivers = new ArrayList<>();
  private long generation;
  private long seq;

  SinkDriver sink(Map<String, String> settings) {
    return sink(settings, topic);
  }

  SinkDriver sink(Map<String, String> settings, Topic topic) {
    SinkDriver driver = new SinkDriver(new ElasticsearchSinkConnector(), settings, topic);
    drivers.add(driver);
    return driver;
  }

  SinkDriver sink() {
    return sink(SharedNode.settings());
  }

  SinkDriver tolerantSink() {
    return sink().set("errors.tolerance", "all");
  }

  @AfterEach
  void stopSinks() {
    drivers.forEach(SinkDriver::close);
  }

  /** Each column is a name, a space and a type. The first is the key. */
  void sendColumns(String... columns) {
    List<Entity.Column> parsed = parse(Stream.of(columns));
    topic.send(Messages.table("shop", name).schema(parsed, List.of(parsed.get(0).name())));
  }

  private static List<Entity.Column> parse(Stream<String> columns) {
    return columns
        .map(column -> column.split(" ", 2))
        .map(parts -> new Entity.Column(parts[0], parts[1], true))
        .toList();
  }

  /** The value of {@code es.index.body} that maps these fields. */
  static String body(String properties) {
    return json("{'mappings':{'properties':" + properties + "}}").toString();
  }

  void sendRow(int id, String row) {
    send(
        "{'store':'mysql','db':'shop','table':'%s','key':{'id':%d}}".formatted(name, id),
        "put",
        row);
  }

  void sendDocument(String action, Object id, String entity) {
    send("{'store':'es','index':'%s','id':'%s'}".formatted(name, id), action, entity);
  }

  void send(String location, String action, String entity) {
    topic.send(
        "{'location':%s,'action':'%s','entity':%s}"
            .formatted(location, action, entity)
            .replace('\'', '"'));
  }

  /** Publishes a dataset's snapshot. Each row has an id, and the columns are as in sendColumns. */
  void sendSnapshot(List<String> key, List<String> columns, String... rows) {
    Location table = new Location.MySql("shop", name, null);
    generation++;
    publish(
        new Message(table, Action.SNAPSHOT_BEGIN, new Entity.SnapshotBegin(generation, 1, "")),
        generation);
    publish(
        new Message(table, Action.SCHEMA, new Entity.TableSchema(parse(columns.stream()), key)),
        generation);
    Stream.of(rows).forEach(row -> publish(change(key, Action.PUT, row), generation));
    publish(new Message(table, Action.SNAPSHOT_END, Entity.NONE), generation);
  }

  void sendChange(List<String> key, Action action, String row) {
    publish(change(key, action, row), Origin.NONE);
  }

  private Message change(List<String> key, Action action, String text) {
    Row row = Value.parse(text.replace('\'', '"').getBytes(UTF_8)).row();
    Map<String, Value> columns = row.toMap();
    columns.keySet().retainAll(key);
    return new Message(
        new Location.MySql("shop", name, Key.of(columns)),
        action,
        action == Action.PUT ? row : Entity.NONE);
  }

  private void publish(Message message, long snapshot) {
    Origin origin = new Origin(name, 1, seq++, snapshot, Origin.NONE);
    String rowId = message.location().rowId();
    topic.send(
        0,
        rowId == null ? null : rowId.getBytes(UTF_8),
        MessageEncoder.encode(message.withOrigin(origin)));
  }

  /** The name of the index that answers to the test's name. */
  String servingIndex() {
    return SharedNode.send("GET", "/" + name + "/_settings").fieldNames().next();
  }

  /** Waits until one index is left, which is not the one that served before. Returns its name. */
  String awaitRebuilt(String before) {
    Await.untilAsserted(
        () ->
            assertThat(SharedNode.send("GET", "/%1$s,%1$s-*/_alias".formatted(name)).fieldNames())
                .toIterable()
                .singleElement()
                .isNotEqualTo(before));
    return servingIndex();
  }

  /** Each value of the field, with the number of documents that have it. */
  Map<String, Integer> facet(String field) {
    Map<String, Integer> counts = new TreeMap<>();
    SharedNode.send("POST", "/" + name + "/_refresh");
    SharedNode.send(
            "POST", "/" + name + "/_search", "{'aggs':{'f':{'terms':{'field':'" + field + "'}}}}")
        .at("/aggregations/f/buckets")
        .forEach(
            bucket -> counts.put(bucket.path("key").asText(), bucket.path("doc_count").asInt()));
    return counts;
  }

  Map<String, JsonNode> documents() {
    return SharedNode.documents(name);
  }

  Iterable<String> found(String query) {
    return SharedNode.search(name, query).keySet();
  }

  JsonNode mappings() {
    return SharedNode.send("GET", "/" + name + "/_mapping").findPath("mappings");
  }

  String setting(String setting) {
    return SharedNode.send("GET", "/" + name + "/_settings").findPath(setting).asText();
  }

  static JsonNode json(String text) {
    return Io.get(() -> Http.JSON.readTree(text.replace('\'', '"')));
  }
}
