package io.distributary.cli.script;

import static io.distributary.cli.script.SqlScript.word;

import io.distributary.cli.installation.ConnectorKind;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.config.SourceConfig;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * The steps that remove connectors. Tasks go first, or they would put their state back; sinks'
 * state goes before the sources', since it can lie in the database that the last source drops.
 */
public final class UninstallScript {
  private final Installation installation;
  private final boolean allState;
  private final List<InstalledConnector> leaving;
  private final SqlScript script = new SqlScript();

  /** With {@code allState}, a store's state goes even if other connectors keep some there. */
  public UninstallScript(Installation installation, boolean allState) {
    this.installation = installation;
    this.allState = allState;
    this.leaving = installation.wanted();
  }

  public SqlScript script() {
    script
        .section("Removes " + String.join(", ", names()) + ". The copies stay.")
        .comment("Take the steps in this order. Those after a $ are for a shell.");
    leaving.forEach(this::deleteConnector);
    leaving.stream().filter(c -> c.kind() != ConnectorKind.SOURCE).forEach(this::removeSink);
    leaving.stream().filter(c -> c.kind() == ConnectorKind.SOURCE).forEach(this::removeSource);
    return script;
  }

  private void deleteConnector(InstalledConnector connector) {
    String name = URLEncoder.encode(connector.name(), StandardCharsets.UTF_8).replace("+", "%20");
    String url =
        installation.connectAddress().map(SqlScript::word).orElse("\"$CONNECT_URL\"")
            + word("/connectors/" + name);
    // Connect refuses while a task is still stopping, or the cluster is rebalancing.
    String curl =
        "curl -fsS --retry 8 --retry-all-errors"
            + (installation.hasLogin() ? " -u \"$DISTRIBUTARY_CONNECT_LOGIN\"" : "");
    script
        .section("Delete the connector " + connector.name() + ".")
        .shell(curl + " -X PUT " + url + "/stop");
    if (connector.kind() != ConnectorKind.SOURCE) {
      script.shell(curl + " -X DELETE " + url + "/offsets");
    }
    script.shell(curl + " -X DELETE " + url);
  }

  private void removeSink(InstalledConnector sink) {
    List<String> staying =
        sink.call(sink.kind().sink()::connectorsInStore).stream()
            .filter(name -> !names().contains(name))
            .toList();
    if (staying.isEmpty() || allState) {
      new SinkRemoval(sink)
          .addTo(script.section("Remove the state from the store of " + sink.name() + "."));
    } else {
      script
          .section(
              "The store of "
                  + sink.name()
                  + " also holds the state of "
                  + String.join(", ", staying)
                  + ",")
          .comment("which stays. If those connectors are gone for good, give --all-state.");
    }
  }

  private void removeSource(InstalledConnector source) {
    script.section("Remove the triggers and the state of " + source.name() + ".");
    source
        .administer(SourceAdmin::uninstallSql)
        .forEach((server, sql) -> script.onServer(server).briefLocks().sql(sql));
    if (source.call(SourceConfig::new).isFedByApplication()) {
      script.comment(
          "The change table stays, since the application writes to it. Once it has stopped, run"
              + " uninstall with a config file that lacks "
              + SourceConfig.CAPTURE_WRITER
              + ".");
    }
    script.section("Delete the topics of " + source.name() + ", once no sink reads them.");
    for (DatasetStatus dataset : source.administer(SourceAdmin::status)) {
      // The tool takes the name as a regular expression.
      script.shell(
          "kafka-topics.sh --bootstrap-server %s --delete --if-exists --topic %s"
              .formatted(
                  word(source.setting(SourceConfig.BOOTSTRAP_SERVERS)),
                  word(dataset.topic().replace(".", "\\."))));
    }
  }

  private List<String> names() {
    return leaving.stream().map(InstalledConnector::name).toList();
  }
}
