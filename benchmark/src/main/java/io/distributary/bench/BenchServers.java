package io.distributary.bench;

import io.distributary.bench.TimedRuns.RunSample;
import io.distributary.harness.Config;
import io.distributary.harness.Stack;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** The servers that all cases share, and how a run on them is timed. */
final class BenchServers implements AutoCloseable {
  static final String IDLE_SINK = "io.distributary.bench.IdleSink";

  final BenchOptions options;
  final Stack stack = new Stack();
  final ConnectClient connect;
  final WorkerMeter meter;

  private final ConnectWorker worker;
  private final Map<String, TimedRuns> measured = new HashMap<>();
  private final Set<String> topics = new HashSet<>();
  private final List<String> inputs = new ArrayList<>();
  private int names;

  BenchServers(BenchOptions options) {
    this.options = options;
    this.worker =
        options
            .newWorker(stack, "bench")
            .withJmx()
            .plugin(Stack.debezium())
            .plugin(PeerConnectors.debeziumJdbcSink())
            .plugin(idleSink());
    this.connect = worker.start().client();
    this.meter = new WorkerMeter(worker);
  }

  /** {@link IdleSink} as a plugin. Only the worker has the classes that it needs to load. */
  private static Path idleSink() {
    Path folder = Workspace.newFolder("idle-sink");
    Path classes = folder.resolve(BenchServers.class.getPackageName().replace('.', '/'));
    Path services = folder.resolve("META-INF/services");
    Io.run(() -> Files.createDirectories(classes));
    Io.run(() -> Files.createDirectories(services));
    for (String name : List.of("IdleSink.class", "IdleSink$IdleTask.class")) {
      Io.run(() -> Files.copy(BenchServers.class.getResourceAsStream(name), classes.resolve(name)));
    }
    Io.write(services.resolve("org.apache.kafka.connect.sink.SinkConnector"), IDLE_SINK);
    return folder;
  }

  String newName() {
    return "bench" + ++names;
  }

  /** The name of a topic that {@link #dropTopics} will delete. */
  String newTopic(int partitions) {
    String topic = newName();
    stack.topics().create(topic, partitions);
    inputs.add(topic);
    return topic;
  }

  void dropTopics() {
    inputs.forEach(stack.topics()::delete);
    inputs.clear();
  }

  OrderWorkload workload(OrderWorkload.ChangeMix shape, double shareOfRecords) {
    return OrderWorkload.of(shape, (int) (options.records * shareOfRecords), options.seed);
  }

  /**
   * Warms up and then measures. The trials take turns, so that a machine's drift hits all alike.
   */
  List<TimedRuns> measure(List<Measurement> trials) {
    List<TimedRuns> all =
        trials.stream()
            .map(its -> new TimedRuns(its.name(), its.unit(), new ArrayList<>()))
            .toList();
    long start = System.nanoTime();
    for (int n = 0; options.wantsWarmUp(n, start); n++) {
      for (Measurement trial : trials) {
        run(trial, "warm-up", false);
      }
    }
    for (int n = 1; n <= options.runs; n++) {
      for (int at = 0; at < trials.size(); at++) {
        all.get(at).samples().add(run(trials.get(at), "run " + n, n == options.runs));
      }
    }
    return all;
  }

  private static RunSample run(Measurement trial, String label, boolean last) {
    RunSample sample = trial.run().apply(last);
    System.err.printf("  %s, %s: %s%n", trial.name(), label, trial.unit().format(sample.value()));
    return sample;
  }

  TimedRuns measure(Measurement trial) {
    return measure(List.of(trial)).get(0);
  }

  /** Ours beside each baseline. The target is for the first. */
  List<BenchResult> compare(Measurement ours, double target, List<Measurement> baselines) {
    List<TimedRuns> all = measure(Stream.concat(baselines.stream(), Stream.of(ours)).toList());
    return IntStream.range(0, baselines.size())
        .mapToObj(
            at -> new BenchResult(all.get(baselines.size()), all.get(at), at == 0 ? target : 0))
        .toList();
  }

  /** A baseline that several cases share. */
  TimedRuns once(String key, Supplier<TimedRuns> measure) {
    return measured.computeIfAbsent(key, any -> measure.get());
  }

  /** The rate from when the first record shows until the last does. */
  RunSample time(String connector, int records, BooleanSupplier first, BooleanSupplier last) {
    await(connector, first);
    double cpuBefore = meter.cpuSeconds();
    double seconds = Stopwatch.seconds(() -> await(connector, last));
    return new RunSample(records / seconds, meter.cpuSeconds() - cpuBefore, meter.peakHeapBytes());
  }

  void await(String connector, BooleanSupplier condition) {
    await(connector, Polling.PAUSE_MS, condition);
  }

  void await(String connector, long leastPauseMs, BooleanSupplier condition) {
    Polling.await(
        connector + " (see " + worker.logFile() + ")",
        leastPauseMs,
        condition,
        () -> connect.requireNoFailure(connector));
  }

  /** Creates a connector without waiting for it, and returns its name. */
  String launch(Config config) {
    String connector = config.getOrDefault("name", newName());
    meter.reset();
    connect.put(connector, config);
    return connector;
  }

  /** Deleting alone would leave its tasks to stop during the next run. */
  void remove(String connector) {
    connect.stop(connector);
    connect.delete(connector);
  }

  /** The records in a topic's first partition; 0 until it exists. */
  long size(String topic) {
    if (!topics.contains(topic) && !stack.topics().names().contains(topic)) {
      return 0;
    }
    topics.add(topic);
    TopicPartition partition = new TopicPartition(topic, 0);
    var ends = stack.topics().admin().listOffsets(Map.of(partition, OffsetSpec.latest()));
    return Io.get(() -> ends.partitionResult(partition).get()).offset();
  }

  @Override
  public void close() {
    worker.stopOrKill();
    worker.close();
    stack.close();
  }
}
