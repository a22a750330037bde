package io.distributary.e2e.bench;

import static io.distributary.e2e.bench.Series.Unit.RECORDS_A_SECOND;

import io.distributary.e2e.Config;
import io.distributary.e2e.bench.Series.Sample;
import io.distributary.e2e.bench.Workload.Shape;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Times sinks on topics that a real source has filled. */
final class PipelineBench {
  private static final int SNAPSHOTS_PASSED = 5;

  private final Rig rig;
  private final Shop shop;
  private final MySqlCopy copy;

  PipelineBench(Rig rig, Shop shop, MySqlCopy copy) {
    this.rig = rig;
    this.shop = shop;
    this.copy = copy;
  }

  /** Debezium's default events, with schemas, beside a sink that only has them converted. */
  List<Comparison> debeziumEvents(String name, double target) {
    Workload load = rig.workload(Shape.LOAD, 0.5);
    shop.fill(load);
    String prefix = rig.newName();
    String topic = Shop.topic(prefix);
    String source = rig.launch(shop.debezium(prefix));
    rig.await(source, () -> rig.size(topic) == load.count() + 2);
    rig.remove(source);
    SinkBench sinks = new SinkBench(rig, copy);
    Series ours =
        sinks.drain(name, load, copy.sink().with("topics", topic).with("input.format", "debezium"));
    Config converting = Config.of(Rig.IDLE_SINK).with("consumer.override.max.poll.records", 10_000);
    Series converter = idle("JsonConverter alone", converting, topic, 0, load.count());
    rig.stack.topics().delete(topic);
    return List.of(new Comparison(ours, converter, target));
  }

  /** A live replica on routine snapshots, beside a sink that does nothing with the same records. */
  List<Comparison> passOver(String name, double target) {
    Workload load = rig.workload(Shape.LOAD, 1);
    Replica replica = new Replica(load);
    long start = rig.size(replica.topic);
    for (int n = 0; n < SNAPSHOTS_PASSED; n++) {
      replica.snapshot(false);
    }
    rig.remove(replica.source);
    int records = SNAPSHOTS_PASSED * load.count();
    Config bytes = Config.of(Rig.IDLE_SINK).withByteConverters();
    Series nothing = idle("idle sink", bytes, replica.topic, start, records);
    // Moving a replica's offset would make it repair, so each run gets back its stored state.
    copy.execute("CREATE TABLE saved_state SELECT * FROM _distributary_state");
    Series ours =
        rig.repeat(
            name,
            RECORDS_A_SECOND,
            last -> {
              copy.execute("REPLACE _distributary_state SELECT * FROM saved_state");
              return read(replica.sink, records);
            });
    replica.finish();
    return List.of(new Comparison(ours, nothing, target));
  }

  /** A new generation's snapshot and its sweep, with a tenth of the rows stale. */
  List<Comparison> repair(String name) {
    Workload load = rig.workload(Shape.LOAD, 0.5);
    Replica replica = new Replica(load);
    int stale = load.count() / 10;
    int lastStale = load.count() + 1 + stale;
    Series ours =
        rig.repeat(
            name,
            RECORDS_A_SECOND,
            last -> {
              copy.loadDirectly(load, load.count() + 2, lastStale);
              replica.snapshot(true);
              rig.meter.reset();
              rig.connect.resumeWithoutWaiting(replica.sink);
              Sample sample =
                  rig.time(
                      replica.sink,
                      load.count(),
                      () -> !replica.metric("RecordsApplied").matches("0?"),
                      () -> !copy.has("orders", lastStale));
              rig.await(replica.sink, () -> replica.metric("Phase").equals("live"));
              rig.connect.stop(replica.sink);
              return sample;
            });
    rig.remove(replica.source);
    replica.finish();
    return List.of(
        new Comparison(ours, new SinkBench(rig, copy).oneAtATime(load, Encoding.PUT), 1));
  }

  private Series idle(String name, Config config, String topic, long start, int records) {
    String sink = rig.launch(config.with("topics", topic));
    rig.connect.awaitRunning(sink);
    rig.connect.stop(sink);
    Series series =
        rig.repeat(
            name,
            RECORDS_A_SECOND,
            last -> {
              rig.connect.alterSinkOffset(sink, topic, 0, start);
              return read(sink, records);
            });
    rig.remove(sink);
    return series;
  }

  private Sample read(String sink, int records) {
    String bean = "kafka.connect:type=sink-task-metrics,connector=" + sink + ",*";
    DoubleSupplier read =
        () -> Double.parseDouble("0" + rig.meter.metric(bean, "sink-record-send-total"));
    rig.meter.reset();
    rig.connect.resumeWithoutWaiting(sink);
    Sample sample =
        rig.time(sink, records, () -> read.getAsDouble() > 0, () -> read.getAsDouble() >= records);
    rig.connect.stop(sink);
    return sample;
  }

  /** A running source, and a sink that has become live and is stopped. */
  private final class Replica {
    final Workload load;
    final String topic;
    final String source;
    final String sink;

    Replica(Workload load) {
      String prefix = rig.newName();
      shop.fill(load);
      copy.reset(load);
      this.load = load;
      this.topic = Shop.topic(prefix);
      this.source = rig.launch(shop.ours(prefix));
      rig.await(source, () -> rig.size(topic) > load.count());
      this.sink = rig.launch(copy.sink().with("topics", topic));
      rig.await(sink, () -> metric("Phase").equals("live"));
      rig.connect.stop(sink);
    }

    String metric(String attribute) {
      return rig.meter.metric("io.distributary:type=sink,connector=" + sink + ",*", attribute);
    }

    void snapshot(boolean repair) {
      long before = rig.size(topic);
      shop.requestSnapshot(source, repair);
      // The rows, their two markers, begin, schema and end.
      rig.await(source, () -> rig.size(topic) >= before + load.count() + 5);
    }

    void finish() {
      rig.remove(sink);
      rig.stack.topics().delete(topic);
      copy.check(load);
    }
  }
}
