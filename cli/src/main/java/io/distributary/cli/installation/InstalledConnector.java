package io.distributary.cli.installation;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.es.ReindexAdmin;
import io.distributary.source.admin.SourceAdmin;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.errors.ConnectException;

/** A connector as the operator has configured it. */
public final class InstalledConnector {
  private final String name;
  private final ConnectorKind kind;
  private final RunState run;
  private final Map<String, String> settings;
  private final String unresolved;

  InstalledConnector(
      ConnectorDefinition definition,
      RunState run,
      Map<String, String> providers,
      Duration timeout) {
    this.name = definition.name();
    this.kind = definition.kind().orElseThrow();
    Map<String, String> filled = new HashMap<>(definition.settings());
    String why = "has a placeholder that cannot be filled in here";
    try {
      filled = Placeholders.fill(filled, providers);
    } catch (KafkaException e) {
      why += " (" + e.getMessage() + ")";
    }
    filled.put("name", name);
    filled.put(ConnectionSettings.TIMEOUT, Long.toString(timeout.toMillis()));
    this.settings = Map.copyOf(filled);
    this.unresolved = why;
    this.run = new RunState(run.state(), Secrets.hide(run.cause(), settings));
  }

  public String name() {
    return name;
  }

  public ConnectorKind kind() {
    return kind;
  }

  public RunState run() {
    return run;
  }

  /** The settings with which to reach the connector's server. */
  public Map<String, String> settings() {
    for (String setting : kind.plugin().config().names()) {
      if (Placeholders.isIn(setting(setting))) {
        throw new SettingException(
            setting,
            unresolved
                + ". Give --worker-config for the worker's config providers, or a config file for"
                + " this connector");
      }
    }
    return settings;
  }

  public AbstractConfig config() {
    return new AbstractConfig(kind.plugin().config(), settings(), false);
  }

  /** Does work with the connector's settings. A failure names the connector and no password. */
  public <T> T call(Function<Map<String, String>, T> work) {
    try {
      return work.apply(settings());
    } catch (KafkaException | UnavailableException e) {
      throw new ConnectException(name + ": " + explain(e));
    }
  }

  /** As {@link #call}, for a source. */
  public <T> T administer(Function<SourceAdmin, T> work) {
    return call(
        given -> {
          try (SourceAdmin admin = new SourceAdmin(given)) {
            return work.apply(admin);
          }
        });
  }

  /** As {@link #call}, for an Elasticsearch sink. */
  public <T> T reindex(Function<ReindexAdmin, T> work) {
    return call(
        given -> {
          try (ReindexAdmin admin = new ReindexAdmin(given)) {
            return work.apply(admin);
          }
        });
  }

  /** Empty if it is not set. */
  public String setting(String setting) {
    return settings.getOrDefault(setting, "").strip();
  }

  /** The settings under a prefix, without it. */
  public Map<String, String> settingsUnder(String prefix) {
    Map<String, String> found = new HashMap<>();
    settings.forEach(
        (name, value) -> {
          if (name.startsWith(prefix) && !name.equals(prefix)) {
            found.put(name.substring(prefix.length()), value);
          }
        });
    return found;
  }

  /** The message of a failure to reach the connector's server, fit to be shown. */
  public String explain(Throwable failure) {
    return Secrets.hide(
        Objects.requireNonNullElse(failure.getMessage(), failure.toString()), settings);
  }
}
