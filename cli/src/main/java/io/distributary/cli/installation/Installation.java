package io.distributary.cli.installation;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.base.UnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The connectors that a command is about, from Connect, from config files, or from both. */
public final class Installation {
  private final Map<String, ConnectorDefinition> files = new HashMap<>();
  private final Map<String, String> worker = new HashMap<>();
  private final List<String> only;
  private final Duration timeout;
  private @Nullable ConnectApi connect;

  /**
   * @param places at most one URL of Connect, and any number of config files
   * @param only the names of the connectors that are wanted; empty for all
   */
  public Installation(
      List<String> places, @Nullable Path workerConfig, List<String> only, Duration timeout) {
    this.only = only;
    this.timeout = timeout;
    if (workerConfig != null) {
      worker.putAll(ConnectorDefinition.read(workerConfig).settings());
    }
    for (String place : places) {
      if (!place.contains("://")) {
        addFile(Path.of(place));
      } else if (connect == null) {
        connect = new ConnectApi(place, timeout);
      } else {
        throw new UsageException("Give one URL of Connect; any worker speaks for its cluster");
      }
    }
  }

  public Duration timeout() {
    return timeout;
  }

  public Optional<String> connectAddress() {
    return Optional.ofNullable(connect).map(ConnectApi::address);
  }

  public boolean hasLogin() {
    return connect != null && connect.hasLogin();
  }

  /** The worker's settings; empty if its file was not given. */
  public Map<String, String> worker() {
    try {
      return Placeholders.fill(worker, worker);
    } catch (KafkaException e) {
      throw new UsageException("Cannot use --worker-config: " + e.getMessage());
    }
  }

  public boolean isWanted(InstalledConnector connector) {
    return only.isEmpty() || only.contains(connector.name());
  }

  /**
   * The connector of this name as it is now, for a command that waits for its work.
   *
   * @param giveUp makes the failure from the reason why it does not run
   */
  public InstalledConnector running(String name, Function<String, RuntimeException> giveUp) {
    InstalledConnector found =
        all().stream()
            .filter(its -> its.name().equals(name))
            .findFirst()
            .orElseThrow(() -> giveUp.apply(name + " is deleted"));
    if (!found.run().mayRun()) {
      throw giveUp.apply(name + " is " + found.run().state() + "; see `distributary status`");
    }
    return found;
  }

  public List<InstalledConnector> wanted() {
    return all().stream().filter(this::isWanted).toList();
  }

  /**
   * Distributary's connectors as they are now, by name. A file takes the place of the config that
   * Connect has under the same name.
   *
   * @throws UnavailableException if Connect does not list any
   */
  public List<InstalledConnector> all() {
    Map<String, InstalledConnector> found = new TreeMap<>();
    JsonNode listed = connect == null ? null : connect.connectors();
    if (listed != null) {
      for (JsonNode connector : listed) {
        ConnectorDefinition definition = ConnectorDefinition.of(connector.path("info"));
        // Only the operator decides which of this machine's secrets may go to a connector's server.
        definition.settings().keySet().removeIf(name -> name.contains(Placeholders.PROVIDERS));
        if (definition.kind().isPresent()) {
          RunState run = RunState.of(connector.path("status"));
          found.put(definition.name(), new InstalledConnector(definition, run, worker, timeout));
        }
      }
    }
    Map<String, String> providers =
        worker.containsKey(Placeholders.PROVIDERS) ? worker : Placeholders.USUAL_PROVIDERS;
    files.forEach(
        (name, definition) -> {
          RunState run =
              listed == null ? RunState.RUNNING : RunState.of(listed.path(name).path("status"));
          found.put(name, new InstalledConnector(definition, run, providers, timeout));
        });
    if (found.isEmpty()) {
      throw new UnavailableException(
          "Connect at " + connectAddress().orElseThrow() + " has no connector of Distributary's");
    }
    for (String name : only) {
      if (!found.containsKey(name)) {
        throw new UsageException("There is no connector " + name + " among " + found.keySet());
      }
    }
    return List.copyOf(found.values());
  }

  private void addFile(Path file) {
    ConnectorDefinition definition = ConnectorDefinition.read(file);
    if (definition.kind().isEmpty()) {
      throw new UsageException(
          file
              + " does not set connector.class to one of Distributary's. A worker's file goes"
              + " after --worker-config");
    }
    if (definition.name().isEmpty()) {
      throw new UsageException(
          file + " does not set name. Add it: a connector's state is kept under its name");
    }
    if (files.put(definition.name(), definition) != null) {
      throw new UsageException("Two files define the connector " + definition.name());
    }
  }
}
