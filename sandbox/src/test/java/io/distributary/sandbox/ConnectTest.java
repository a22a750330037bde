package io.distributary.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ConnectTest {
  private static final Map<String, String> CONFIG =
      Map.of(
          "connector.class",
          "org.apache.kafka.connect.file.FileStreamSinkConnector",
          "topics",
          "t");

  @Test
  void tasksMoveFromAFrozenWorkerAndOutliveAKilledBroker() {
    try (KafkaBroker broker = new KafkaBroker().start();
        ConnectWorker first = worker(broker).start();
        ConnectWorker second = worker(broker)) {
      assertThat(
              first
                  .client()
                  .validate(
                      Map.of(
                          "connector.class",
                          "FileStreamSinkConnector",
                          "topics",
                          "t",
                          "tasks.max",
                          "x")))
          .containsOnlyKeys("tasks.max");
      first.client().start("a sink", CONFIG);
      ConnectClient client = second.start().client();
      first.pause();
      Await.untilAsserted(
          () ->
              assertThat(client.status("a sink").findValuesAsText("worker_id"))
                  .containsOnly(second.address()));
      first.kill();
      broker.kill();
      broker.start();

      client.stop("a sink");
      client.alterSinkOffset("a sink", "t", 0, 7);
      assertThat(client.offsets("a sink").at("/0/offset/kafka_offset").asInt()).isEqualTo(7);
      client.resetOffsets("a sink");
      client.resume("a sink");
      client.delete("a sink");
      Await.until("the connector to go", () -> client.connectors().isEmpty());
    }
  }

  private static ConnectWorker worker(KafkaBroker broker) {
    String version = ConnectWorker.OLDEST_VERSION;
    Path jars = MavenArtifacts.withDependencies("org.apache.kafka:connect-file:" + version);
    return new ConnectWorker(broker, "cluster")
        .version(version)
        .sessionTimeout(3)
        .plugin(jars.resolve("connect-file-" + version + ".jar"));
  }
}
