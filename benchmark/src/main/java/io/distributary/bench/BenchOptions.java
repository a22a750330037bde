package io.distributary.bench;

import io.distributary.harness.Config;
import io.distributary.harness.Stack;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The benchmark's options. */
public final class BenchOptions {
  @Option(names = "--records", description = "Changes a run (default: ${DEFAULT-VALUE}).")
  public int records = 400_000;

  @Option(names = "--runs", description = "Timed runs (default: ${DEFAULT-VALUE}).")
  public int runs = 5;

  @Option(
      names = "--warm-ups",
      description = "Runs before those, at least (default: ${DEFAULT-VALUE}).")
  int warmUps = 2;

  @Option(
      names = "--warm-up-seconds",
      description =
          "Warm-ups, if any, go on for this long, since Java takes many short runs to compile the"
              + " worker's code (default: ${DEFAULT-VALUE}).")
  int warmUpSeconds = 45;

  @Option(names = "--seed", description = "Of the workload (default: ${DEFAULT-VALUE}).")
  public long seed = 1;

  @Option(names = "--heap", description = "The worker's (default: ${DEFAULT-VALUE}).")
  String heap = "1g";

  @Option(names = "--jvm-option", description = "For the worker, such as a profiler's.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--chart", description = "Draw the results into this SVG file.")
  @Nullable Path chart;

  @ArgGroup(exclusive = false)
  @Nullable Peer peer;

  /** Another connector, timed beside ours in the load, churn, source and end-to-end cases. */
  static final class Peer {
    @Option(names = "--peer-plugin", required = true, description = "The peer's folder of JARs.")
    Path plugin = Path.of("");

    @Option(
        names = "--peer-config",
        required = true,
        description =
            "Its properties file. $${topic}, $${url}, $${user} and $${password} are filled in; for"
                + " a source, which must write to $${prefix}.shop.orders, also $${host}, $${port}"
                + " and $${kafka}. In the e2e cases it is the chain's sink, and $${topic} lists topics"
                + " of rows with schemas, each named as its table.")
    Path config = Path.of("");

    @Option(names = "--peer-format", description = "What a peer sink reads: ROW or ROW_SCHEMA.")
    WorkloadEncoding format = WorkloadEncoding.ROW_SCHEMA;

    String template() {
      return Io.get(() -> Files.readString(config));
    }
  }

  /** Whether another warm-up is due, after this many that began at this {@code nanoTime}. */
  public boolean wantsWarmUp(int done, long startNanos) {
    return done < warmUps
        || (warmUps > 0 && System.nanoTime() - startNanos < warmUpSeconds * 1_000_000_000L);
  }

  /** The text of the peer's properties file, if there is a peer. */
  public Optional<String> peerTemplate() {
    return Optional.ofNullable(peer).map(Peer::template);
  }

  /** A worker with the archives and the peer, not yet started. */
  public ConnectWorker newWorker(Stack stack, String cluster) {
    ConnectWorker worker =
        stack
            .newWorker(cluster)
            .heap(heap)
            .jvmOptions("-Xms" + heap)
            .jvmOptions(jvmOptions.toArray(String[]::new));
    if (peer != null) {
      // Many connectors have no service manifest, and only a scan finds them.
      worker.plugin("peer", peer.plugin).property("plugin.discovery", "hybrid_warn");
    }
    return worker;
  }

  static Config fill(String template, Map<String, ?> values) {
    String text = template;
    for (Map.Entry<String, ?> value : values.entrySet()) {
      text = text.replace("${" + value.getKey() + "}", value.getValue().toString());
    }
    // Under one name, a run would go on from the offsets of the run before.
    return Config.parse(text).without("name");
  }
}
