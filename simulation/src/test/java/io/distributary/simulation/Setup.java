package io.distributary.simulation;

import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.StoreType;
import io.distributary.source.config.SourceConfig;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The installation that a schedule runs. Each table's dataset goes to the one target.
 *
 * @param hasSecondWriter whether another sink, fed by an application, may join the target
 * @param batchBytes small enough, at times, for a cut to go to disk and to be written in pieces
 */
record Setup(
    List<String> tables,
    int partitions,
    String capture,
    boolean versionedStore,
    String snapshotMode,
    boolean hasSecondWriter,
    int batchBytes) {
  static final String SINK = "sink";

  // Parsing a config would take a good part of a schedule's time.
  private static final Map<Map<String, String>, SourceConfig> SOURCES = new ConcurrentHashMap<>();
  private static final Map<Map<String, String>, SinkConfig> SINKS = new ConcurrentHashMap<>();

  private static final StoreType NO_SETTINGS =
      new StoreType() {
        @Override
        public ConfigDef settings() {
          return new ConfigDef();
        }

        @Override
        public Store open(AbstractConfig config) {
          throw new AssertionError("The simulation hands each task its store");
        }
      };

  static Setup draw(SplittableRandom random) {
    int sharing = random.nextInt(4);
    return new Setup(
        sharing == 0 ? List.of("shard_a", "shard_b") : List.of("orders"),
        random.nextInt(1, 3),
        random.nextBoolean() ? "binlog" : "table",
        random.nextBoolean(),
        random.nextInt(8) == 0 ? "verify" : "skip",
        sharing == 1,
        random.nextInt(16) == 0 ? 1_000 : 1_000_000);
  }

  SourceConfig sourceConfig() {
    return SOURCES.computeIfAbsent(
        Map.of(
            "name",
            "source",
            "connection.url",
            "jdbc:mysql://unused/shop",
            SourceConfig.BOOTSTRAP_SERVERS,
            "unused:0",
            SourceConfig.CAPTURE,
            capture,
            SourceConfig.TOPIC_PARTITIONS,
            Integer.toString(partitions),
            SourceConfig.HEARTBEAT_INTERVAL,
            "3000",
            SourceConfig.SNAPSHOT_INTERVAL,
            "10000"),
        SourceConfig::new);
  }

  SinkConfig sinkConfig(String name) {
    return SINKS.computeIfAbsent(
        Map.of(
            "name",
            name,
            "topics.regex",
            ".*",
            SinkConfig.TARGET_FORMAT,
            StoreModel.TARGET.name(),
            SinkConfig.SNAPSHOT_MODE,
            snapshotMode,
            SinkConfig.BATCH_MAX_BYTES,
            Integer.toString(batchBytes)),
        settings -> new SinkConfig(NO_SETTINGS, settings));
  }
}
