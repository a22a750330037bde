package io.distributary.e2e.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.harness.CliArchive;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MavenArtifacts;
import io.distributary.sandbox.Ports;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;

/** Prometheus's JMX exporter with the config that the command line's archive ships. */
final class Exporter {
  private static final String VERSION = "1.0.1";

  private final String address = Ports.HOST + ":" + Ports.free();

  String agentOption() {
    Path jar =
        MavenArtifacts.withDependencies("io.prometheus.jmx:jmx_prometheus_javaagent:" + VERSION)
            .resolve("jmx_prometheus_javaagent-" + VERSION + ".jar");
    return "-javaagent:"
        + jar
        + "="
        + address
        + ":"
        + CliArchive.HOME.resolve("monitoring/jmx-exporter.yml");
  }

  /** Our own metrics, in Prometheus's text format. */
  String scrape() {
    return Io.get(
        () -> {
          try (InputStream in = URI.create("http://" + address + "/metrics").toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8)
                .replaceAll("(?m)^(?!(# \\w+ )?distributary_).*\n", "");
          }
        });
  }

  /** The sum of a connector's series that have these further labels, or NaN if there is none. */
  double value(String metric, String connector, String... labels) {
    return scrape()
        .lines()
        .filter(line -> line.startsWith("distributary_" + metric + "{"))
        .filter(line -> line.contains("connector=\"" + connector + "\""))
        .filter(line -> Arrays.stream(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }
}
