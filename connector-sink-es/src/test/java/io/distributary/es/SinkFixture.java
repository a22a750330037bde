package io.distributary.es;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Messages;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A topic, table and index of one test's own. JSON is written with single quotes. */
abstract class SinkFixture {
  private static final AtomicInteger NAMES = new AtomicInteger();

  final String name = "test" + NAMES.incrementAndGet();
  final Topic topic = new Topic(name, 1);

  private final List<SinkDriver> drivers = new ArrayList<>();

  SinkDriver sink(Map<String, String> settings) {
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
    List<Entity.Column> parsed =
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Entity.Column(parts[0], parts[1], true))
            .toList();
    topic.send(Messages.table("shop", name).schema(parsed, List.of(parsed.get(0).name())));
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

  Map<String, JsonNode> documents() {
    return SharedNode.documents(name);
  }

  Iterable<String> found(String query) {
    return SharedNode.search(name, query).keySet();
  }

  JsonNode mappings() {
    return SharedNode.send("GET", "/" + name + "/_mapping").at("/" + name + "/mappings");
  }

  String setting(String setting) {
    return SharedNode.send("GET", "/" + name + "/_settings").findPath(setting).asText();
  }

  static JsonNode json(String text) {
    return Io.get(() -> Http.JSON.readTree(text.replace('\'', '"')));
  }
}
