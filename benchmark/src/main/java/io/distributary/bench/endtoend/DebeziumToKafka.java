package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.PeerConnectors;
import io.distributary.harness.Config;
import io.distributary.harness.Stack;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MavenArtifacts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Debezium's source on its defaults, and a consumer that watches for the mark in its events. */
final class DebeziumToKafka {
  static final String NAME = "Debezium to Kafka";

  private static final String MARK_KEY = "{\"id\":" + SysbenchTables.MARK_ID + "}";

  private final String connector = CaseServers.newName();
  private final ConnectClient connect;
  private final Consumer<String, String> consumer;
  private int mark;

  /** Returns once changes reach Kafka. */
  DebeziumToKafka(CaseServers servers, SysbenchPrimary primary) {
    String topic = String.join(".", connector, DATABASE, SysbenchTables.PROBED);
    servers.stack.topics().create(topic, 1);
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", servers.stack.broker().address(), "auto.offset.reset", "earliest");
    consumer =
        servers.closeLater(
            new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer()));
    consumer.assign(List.of(new TopicPartition(topic, 0)));
    connect = servers.worker("the worker of " + NAME, plugin()).client();
    // Only its changes are timed, so it need not publish the rows that are there.
    connect.start(
        connector, defaults(servers, primary, connector).with("snapshot.mode", "no_data"));
    Await.until(
        "Debezium to publish a change",
        () -> {
          requireNoFailure();
          primary.raiseMark(List.of(SysbenchTables.PROBED));
          return mark() > 0;
        });
  }

  static Path plugin() {
    return MavenArtifacts.plugin(
        "io.debezium:debezium-connector-mariadb:" + Stack.DEBEZIUM_VERSION);
  }

  static Config defaults(CaseServers servers, SysbenchPrimary primary, String prefix) {
    String template = PeerConnectors.template("debezium.properties");
    return PeerConnectors.source(template, primary.server, DATABASE, prefix, servers.stack.broker())
        .with("table.include.list", DATABASE + "[.].*");
  }

  /** The highest mark that has reached Kafka. */
  int mark() {
    for (ConsumerRecord<String, String> event : consumer.poll(Duration.ofMillis(1))) {
      if (event.key().contains(MARK_KEY)) {
        mark = Io.get(() -> Http.JSON.readTree(event.value())).at("/payload/after/k").asInt();
      }
    }
    return mark;
  }

  void requireNoFailure() {
    connect.requireNoFailure(connector);
  }
}
