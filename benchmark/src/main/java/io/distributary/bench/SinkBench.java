package io.distributary.bench;

import io.distributary.bench.OrderWorkload.ChangeMix;
import io.distributary.bench.TimedRuns.RunSample;
import io.distributary.harness.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Times a sink, and the store without one. */
final class SinkBench {
  private static final int RECORDS_A_SEND = 10_000;
  private static final int SINGLE_REQUESTS = 2000;
  private static final long MS_BETWEEN_HEAP_READINGS = 100;

  private final BenchServers servers;
  private final BenchStore copy;

  SinkBench(BenchServers servers, BenchStore copy) {
    this.servers = servers;
    this.copy = copy;
  }

  /** A load or churn, beside the store's ceiling on the load; also the peer, if one is given. */
  List<BenchResult> againstDirect(String name, ChangeMix shape, double target) {
    OrderWorkload workload = servers.workload(shape, 1);
    Measurement direct = direct("direct load", servers.workload(ChangeMix.LOAD, 1));
    List<Measurement> baselines = new ArrayList<>(List.of(direct));
    BenchOptions.Peer peer = servers.options.peer;
    if (peer != null) {
      String topic = topicOf(workload, peer.format);
      baselines.add(drain("peer", workload, peerConfig(peer.template(), topic)));
    }
    return servers.compare(ours(name, workload, WorkloadEncoding.PUT, Map.of()), target, baselines);
  }

  /**
   * Ten times the records beside the usual number: the rate, and the heap that stays in use. Direct
   * loads of both sizes show how much the store itself slows as it fills.
   */
  List<BenchResult> tenfold(String name, double leastRate, double mostHeap) {
    OrderWorkload usual = servers.workload(ChangeMix.LOAD, 1);
    OrderWorkload large = servers.workload(ChangeMix.LOAD, 10);
    Config ofUsual = copy.sink().with("topics", topicOf(usual, WorkloadEncoding.PUT));
    Config ofLarge = copy.sink().with("topics", topicOf(large, WorkloadEncoding.PUT));
    BenchResult heap =
        new BenchResult(
            liveHeap(name + ", live heap", large, ofLarge),
            liveHeap("a tenth", usual, ofUsual),
            mostHeap);
    List<TimedRuns> rates =
        servers.measure(
            List.of(
                drain(name, large, ofLarge),
                drain("a tenth", usual, ofUsual),
                direct(name + ", direct load", large),
                direct("a tenth", usual)));
    return List.of(
        new BenchResult(rates.get(0), rates.get(1), leastRate),
        new BenchResult(rates.get(2), rates.get(3), 0),
        heap);
  }

  /** Our sink, with these settings beyond its defaults. */
  Measurement ours(
      String name, OrderWorkload workload, WorkloadEncoding encoding, Map<String, ?> settings) {
    String topic = topicOf(workload, encoding);
    return drain(name, workload, copy.sink().with(settings).with("topics", topic));
  }

  /** The first of the workload's changes, each as a request of its own. */
  Measurement oneAtATime(OrderWorkload workload, WorkloadEncoding encoding) {
    OrderWorkload few =
        workload
            .resized(workload.shape(), Math.min(SINGLE_REQUESTS, workload.count()))
            .withRows(workload.noteBytes(), workload.columns(), 0);
    OrderWorkload.ChangeConsumer changes =
        (id, revision) -> copy.applyOne(few, encoding, id, revision);
    return Measurement.ofRate(
        "one at a time",
        last -> {
          prepare(few);
          return RunSample.of(few.count() / Stopwatch.seconds(() -> few.play(changes)));
        });
  }

  Config peerConfig(String template, String topic) {
    Config ours = copy.sink();
    return BenchOptions.fill(
        template,
        Map.of(
            "topic", topic,
            "url", ours.getOrDefault("connection.url", ""),
            "user", ours.getOrDefault("connection.user", ""),
            "password", ours.getOrDefault("connection.password", "")));
  }

  /** A sink on a topic that holds the workload. */
  Measurement drain(String name, OrderWorkload workload, Config sink) {
    return Measurement.ofRate(
        name,
        last -> {
          prepare(workload);
          String connector = servers.launch(sink);
          RunSample sample =
              servers.time(
                  connector, workload.count(), () -> hasBegun(workload), () -> hasEnded(workload));
          servers.remove(connector);
          if (last) {
            copy.check(workload);
          }
          return sample;
        });
  }

  /** Heap readings throughout one run. Each forces a collection, so the run is not timed. */
  private TimedRuns liveHeap(String name, OrderWorkload workload, Config sink) {
    prepare(workload);
    String connector = servers.launch(sink);
    servers.await(connector, () -> hasBegun(workload));
    TimedRuns readings = new TimedRuns(name, TimedRuns.Unit.BYTES, new ArrayList<>());
    servers.await(
        connector,
        MS_BETWEEN_HEAP_READINGS,
        () -> {
          readings.samples().add(RunSample.of((double) servers.meter.liveHeapBytes()));
          return hasEnded(workload);
        });
    servers.remove(connector);
    System.err.printf("  %s: %s%n", name, readings.describe());
    return readings;
  }

  private boolean hasBegun(OrderWorkload workload) {
    return copy.has(workload.tableOf(OrderWorkload.FIRST_ID), OrderWorkload.FIRST_ID);
  }

  private boolean hasEnded(OrderWorkload workload) {
    return workload.lastIds().allMatch(id -> copy.has(workload.tableOf(id), id));
  }

  private String topicOf(OrderWorkload workload, WorkloadEncoding encoding) {
    String topic = servers.newTopic(workload.partitions());
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    workload.play(
        (id, revision) -> {
          records.add(copy.record(encoding, topic, workload, id, revision));
          if (records.size() == RECORDS_A_SEND) {
            servers.stack.topics().send(records);
            records.clear();
          }
        });
    servers.stack.topics().send(records);
    return topic;
  }

  private Measurement direct(String name, OrderWorkload load) {
    return Measurement.ofRate(
        name,
        last -> {
          copy.reset(load);
          return RunSample.of(load.count() / copy.loadDirectly(load, 1, load.count()));
        });
  }

  private void prepare(OrderWorkload workload) {
    copy.reset(workload);
    if (workload.shape() == ChangeMix.UPDATE) {
      copy.loadDirectly(workload, 1, workload.count());
    }
  }
}
