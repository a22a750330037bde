package io.distributary.e2e.bench;

import static io.distributary.e2e.bench.Series.Unit.RECORDS_A_SECOND;

import io.distributary.e2e.Config;
import io.distributary.e2e.bench.Series.Sample;
import io.distributary.e2e.bench.Workload.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Times a sink, and the store without one. */
final class SinkBench {
  private static final int RECORDS_A_SEND = 10_000;
  private static final int SINGLE_REQUESTS = 2000;

  private final Rig rig;
  private final Copy copy;

  SinkBench(Rig rig, Copy copy) {
    this.rig = rig;
    this.copy = copy;
  }

  /** A load or churn, beside the store's ceiling on the load; also the peer, if one is given. */
  List<Comparison> againstDirect(String name, String family, Shape shape, double target) {
    Workload workload = rig.workload(shape, 1);
    Series direct = rig.once(family, this::direct);
    Series ours = ours(name, workload, Encoding.PUT, Map.of());
    Options.Peer peer = rig.options.peer;
    if (peer == null) {
      return List.of(new Comparison(ours, direct, target));
    }
    Series theirs =
        sink("peer", workload, peer.format, topic -> peerConfig(peer.template(), topic));
    return List.of(new Comparison(ours, direct, target), new Comparison(ours, theirs, 0));
  }

  /** Our sink, with these settings beyond its defaults. */
  Series ours(String name, Workload workload, Encoding encoding, Map<String, ?> settings) {
    return sink(
        name, workload, encoding, topic -> copy.sink().with(settings).with("topics", topic));
  }

  /** The first of the workload's changes, each as a request of its own. */
  Series oneAtATime(Workload workload, Encoding encoding) {
    Workload few =
        workload
            .resized(workload.shape(), Math.min(SINGLE_REQUESTS, workload.count()))
            .withRows(workload.noteBytes(), workload.columns(), 0);
    Workload.Changes changes = (id, revision) -> copy.applyOne(few, encoding, id, revision);
    return rig.repeat(
        "one at a time",
        RECORDS_A_SECOND,
        last -> {
          prepare(few);
          return Sample.of(few.count() / Stopwatch.seconds(() -> few.play(changes)));
        });
  }

  private Config peerConfig(String template, String topic) {
    Config ours = copy.sink();
    return Options.fill(
        template,
        Map.of(
            "topic", topic,
            "url", ours.getOrDefault("connection.url", ""),
            "user", ours.getOrDefault("connection.user", ""),
            "password", ours.getOrDefault("connection.password", "")));
  }

  /** Times a sink on a topic that holds the workload. */
  Series drain(String name, Workload workload, Config sink) {
    return rig.repeat(
        name,
        RECORDS_A_SECOND,
        last -> {
          prepare(workload);
          String connector = rig.launch(sink);
          Sample sample =
              rig.time(
                  connector,
                  workload.count(),
                  () -> copy.has(workload.tableOf(Workload.FIRST_ID), Workload.FIRST_ID),
                  () -> workload.lastIds().allMatch(id -> copy.has(workload.tableOf(id), id)));
          rig.remove(connector);
          if (last) {
            copy.check(workload);
          }
          return sample;
        });
  }

  private Series sink(
      String name, Workload workload, Encoding encoding, Function<String, Config> sink) {
    String topic = rig.newName();
    rig.stack.topics().create(topic, workload.partitions());
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    workload.play(
        (id, revision) -> {
          records.add(encoding.record(topic, copy.store(), workload, id, revision));
          if (records.size() == RECORDS_A_SEND) {
            rig.stack.topics().send(records);
            records.clear();
          }
        });
    rig.stack.topics().send(records);
    Series series = drain(name, workload, sink.apply(topic));
    rig.stack.topics().delete(topic);
    return series;
  }

  private Series direct() {
    Workload load = rig.workload(Shape.LOAD, 1);
    return rig.repeat(
        "direct load",
        RECORDS_A_SECOND,
        last -> {
          copy.reset(load);
          return Sample.of(load.count() / copy.loadDirectly(load, 1, load.count()));
        });
  }

  private void prepare(Workload workload) {
    copy.reset(workload);
    if (workload.shape() == Shape.UPDATE) {
      copy.loadDirectly(workload, 1, workload.count());
    }
  }
}
