package io.distributary.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Kafka Connect's REST API. A request that meets a rebalance is sent again. */
public final class ConnectClient {
  private static final int CONFLICT = 409;
  private static final Duration REBALANCE_PAUSE = Duration.ofMillis(200);

  private final Http http;

  public ConnectClient(String url) {
    http = new Http(url);
  }

  /** Creates or reconfigures a connector. An invalid config is an {@link Http.Refusal}. */
  public void put(String name, Map<String, String> config) {
    send("PUT", name, "/config", config);
  }

  /** Creates a connector and waits until it and its tasks run. */
  public void start(String name, Map<String, String> config) {
    put(name, config);
    awaitRunning(name);
  }

  /** The errors of a config by setting; none if it is valid. */
  public Map<String, String> validate(Map<String, String> config) {
    Map<String, String> named = new TreeMap<>(config);
    named.putIfAbsent("name", "validated");
    String path = "/connector-plugins/" + config.get("connector.class") + "/config/validate";
    Map<String, String> errors = new TreeMap<>();
    for (JsonNode setting : http.send("PUT", path, named).path("configs")) {
      for (JsonNode error : setting.at("/value/errors")) {
        errors.merge(setting.at("/value/name").asText(), error.asText(), (a, b) -> a + "\n" + b);
      }
    }
    return errors;
  }

  /** The version of each installed connector class. */
  public Map<String, String> plugins() {
    Map<String, String> versions = new TreeMap<>();
    for (JsonNode plugin : http.get("/connector-plugins")) {
      versions.put(plugin.path("class").asText(), plugin.path("version").asText());
    }
    return versions;
  }

  public List<String> connectors() {
    return http.get("/connectors").valueStream().map(JsonNode::asText).toList();
  }

  public JsonNode status(String name) {
    return send("GET", name, "/status", "");
  }

  /** The stack trace of the connector or of one of its tasks, if any has failed. */
  public Optional<String> failure(String name) {
    return parts(name).stream()
        .filter(part -> isIn("FAILED", part))
        .map(part -> part.path("trace").asText())
        .findFirst();
  }

  /** Ends an {@link Await} at once, with the trace, if the connector or a task has failed. */
  public void requireNoFailure(String name) {
    Optional<String> trace = failure(name);
    if (trace.isPresent()) {
      throw new Await.Hopeless("Connector " + name + " has failed: " + trace.get());
    }
  }

  /** Waits until the connector runs and has tasks, which all run. */
  public void awaitRunning(String name) {
    Await.until(
        "connector " + name + " to run",
        () -> {
          requireNoFailure(name);
          List<JsonNode> parts = parts(name);
          return parts.size() > 1 && parts.stream().allMatch(part -> isIn("RUNNING", part));
        });
  }

  /** Waits until the connector or a task has failed, and returns the stack trace. */
  public String awaitFailure(String name) {
    Await.until("connector " + name + " to fail", () -> failure(name).isPresent());
    return failure(name).orElseThrow();
  }

  /** Stops the connector and waits until its tasks are gone. */
  public void stop(String name) {
    send("PUT", name, "/stop", "");
    Await.until(
        "connector " + name + " to stop",
        () -> parts(name).stream().allMatch(part -> isIn("STOPPED", part)));
  }

  public void pause(String name) {
    send("PUT", name, "/pause", "");
    Await.until(
        "connector " + name + " to pause",
        () -> parts(name).stream().allMatch(part -> isIn("PAUSED", part)));
  }

  /** Resumes a stopped or paused connector and waits until it runs. */
  public void resume(String name) {
    resumeWithoutWaiting(name);
    awaitRunning(name);
  }

  public void resumeWithoutWaiting(String name) {
    send("PUT", name, "/resume", "");
  }

  /** Asks for a restart of the connector and its tasks, failed or not. */
  public void restart(String name) {
    send("POST", name, "/restart?includeTasks=true", "");
  }

  public void delete(String name) {
    send("DELETE", name, "", "");
  }

  /** The connector's array of {@code {"partition", "offset"}}. */
  public JsonNode offsets(String name) {
    return send("GET", name, "/offsets", "").path("offsets");
  }

  /** Moves one offset of a stopped connector. */
  public void alterOffset(String name, Map<String, ?> partition, Map<String, ?> offset) {
    Object entry = Map.of("partition", partition, "offset", offset);
    send("PATCH", name, "/offsets", Map.of("offsets", List.of(entry)));
  }

  /** Sets the next offset that a stopped sink reads. */
  public void alterSinkOffset(String name, String topic, int partition, long offset) {
    alterOffset(
        name,
        Map.of("kafka_topic", topic, "kafka_partition", partition),
        Map.of("kafka_offset", offset));
  }

  /** Resets all offsets of a stopped connector. */
  public void resetOffsets(String name) {
    send("DELETE", name, "/offsets", "");
  }

  /** The status of the connector, then of each task. */
  private List<JsonNode> parts(String name) {
    JsonNode status = status(name);
    List<JsonNode> parts = new ArrayList<>(List.of(status.path("connector")));
    status.path("tasks").forEach(parts::add);
    return parts;
  }

  private static boolean isIn(String state, JsonNode part) {
    return part.path("state").asText().equals(state);
  }

  private JsonNode send(String method, String name, String resource, Object body) {
    String encoded = URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    for (long left = Await.DEADLINE.dividedBy(REBALANCE_PAUSE); ; left--) {
      try {
        return http.send(method, "/connectors/" + encoded + resource, body);
      } catch (Http.Refusal refusal) {
        if (refusal.status() != CONFLICT || left == 0) {
          throw refusal;
        }
        Io.run(() -> Thread.sleep(REBALANCE_PAUSE.toMillis()));
      }
    }
  }
}
