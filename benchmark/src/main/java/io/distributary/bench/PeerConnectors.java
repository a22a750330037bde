package io.distributary.bench;

import io.distributary.harness.Config;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.KafkaBroker;
import io.distributary.sandbox.MavenArtifacts;
import io.distributary.sandbox.MySqlServer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Debezium's connectors and the user's peer: their plugins, and their settings from templates. */
public final class PeerConnectors {
  private static final String JDBC_SINK =
      "io.debezium:debezium-connector-jdbc:3.6.0.Final:tar.gz:plugin";
  private static final AtomicInteger SERVER_IDS = new AtomicInteger(100);

  private PeerConnectors() {}

  public static Path debeziumJdbcSink() {
    return MavenArtifacts.unpacked(JDBC_SINK).resolve("debezium-connector-jdbc");
  }

  /** One of the properties files beside this class. */
  public static String template(String name) {
    return Io.resource(PeerConnectors.class, name);
  }

  public static Config source(
      String template, MySqlServer server, String database, String prefix, KafkaBroker broker) {
    return fill(
        template,
        server,
        database,
        Map.of(
            "class",
            server.isMariaDb()
                ? "io.debezium.connector.mariadb.MariaDbConnector"
                : "io.debezium.connector.mysql.MySqlConnector",
            "host",
            server.host(),
            "port",
            server.port(),
            "id",
            SERVER_IDS.incrementAndGet(),
            "prefix",
            prefix,
            "kafka",
            broker.address()));
  }

  public static Config sink(String template, MySqlServer server, String database, String topics) {
    return fill(template, server, database, Map.of("topic", topics));
  }

  private static Config fill(
      String template, MySqlServer server, String database, Map<String, ?> more) {
    Map<String, Object> values = new HashMap<>(more);
    values.put("url", server.url(database));
    values.put("user", MySqlServer.USER);
    values.put("password", MySqlServer.PASSWORD);
    return BenchOptions.fill(template, values);
  }
}
