package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Origin;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.kafka.TopicMonitor;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.FencedException;
import io.distributary.source.state.StateStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** A session's chores: saving progress, heartbeats, requests, and looking out for what changed. */
final class Upkeep {
  private static final long REQUESTS_MS = 1_000;
  private static final long SERVER_CHECK_MS = 3_000;
  private static final long LAYOUTS_MS = 2_000;

  /** A migration may leave a table unusable for a moment. */
  private static final long FAULT_PATIENCE_MS = 10_000;

  /** A fenced predecessor stops writing long before this. */
  private static final long FOREIGN_WRITES_PATIENCE_MS = 60_000;

  private final Feeds feeds;
  private final StateStore store;
  private final TopicMonitor topics;
  private final ChangePublisher changes;
  private final SnapshotPublisher snapshots;
  private final SourceConfig.CaptureMode mode;
  private final Runnable serverCheck;
  private final long heartbeatMs;
  private final Map<Feed, Long> foreignWritesSinceMs = new HashMap<>();
  private final Deque<Feed> unchecked = new ArrayDeque<>();
  private long nextRequestsMs;
  private long nextServerCheckMs;
  private long nextLayoutsMs;
  private long nextHeartbeatMs;
  private long heartbeatMark;
  private long usableMs;

  Upkeep(
      Feeds feeds,
      StateStore store,
      TopicMonitor topics,
      ChangePublisher changes,
      SnapshotPublisher snapshots,
      Runnable serverCheck,
      SourceConfig config) {
    this.serverCheck = serverCheck;
    this.feeds = feeds;
    this.store = store;
    this.topics = topics;
    this.changes = changes;
    this.snapshots = snapshots;
    this.mode = config.capture();
    this.heartbeatMs = config.getInt(SourceConfig.HEARTBEAT_INTERVAL);
  }

  /** {@code maySend} is false while Kafka is behind. */
  void run(long nowMs, boolean maySend) {
    feeds.all().forEach(feed -> checkTopic(feed, nowMs));
    if (nowMs >= nextRequestsMs) {
      readRequests();
      nextRequestsMs = nowMs + REQUESTS_MS;
    }
    if (nowMs >= nextServerCheckMs) {
      serverCheck.run();
      nextServerCheckMs = nowMs + SERVER_CHECK_MS;
    }
    if (maySend) {
      checkLayouts(nowMs);
      beat(nowMs);
    }
    // Each save goes through the binlog, so many datasets save less often.
    int count = feeds.all().size();
    save(
        ledger ->
            ledger.needsSaving(
                nowMs, Math.max(1_000, 25L * count), Math.max(heartbeatMs, 300L * count)));
  }

  void save(Predicate<Ledger> due) {
    for (Feed feed : feeds.all()) {
      feed.ledger.settle(feed.writer);
      feed.metrics.update(
          feed.ledger.state, snapshots.schedule.everyMs(feed.writer.topic()), feed.dirtyKeys());
    }
    Ledger.save(store, feeds.ledgers().stream().filter(due).toList());
  }

  private void checkTopic(Feed feed, long nowMs) {
    DatasetState state = feed.ledger.state;
    TopicFacts topic = topics.facts(state.topic);
    if (topic == null || !topic.id().equals(state.topicId)) {
      throw new UnavailableException("The topic " + state.topic + " was deleted");
    }
    topic.requireUncompacted();
    feed.writer.update(topic);
    if (feed.writer.takeRewound()) {
      feed.ledger.abandon("its topic lost records");
    }
    long foreignMs = feed.writer.foreignWriteMs();
    if (nowMs - foreignMs > Math.max(FOREIGN_WRITES_PATIENCE_MS / 2, 2 * heartbeatMs)) {
      foreignWritesSinceMs.remove(feed);
    } else if (foreignMs - foreignWritesSinceMs.computeIfAbsent(feed, any -> foreignMs)
        > FOREIGN_WRITES_PATIENCE_MS) {
      throw new SettingException(
          SourceConfig.TOPIC_PREFIX,
          "another producer keeps writing to "
              + state.topic
              + ", but a topic holds one dataset; choose another prefix");
    }
  }

  private void readRequests() {
    Map<String, StateStore.Requests> all = store.requests();
    for (Feed feed : feeds.all()) {
      StateStore.Requests requests = all.get(feed.spec.name());
      if (requests == null || requests.epoch() != feed.ledger.entry.epoch()) {
        throw new FencedException(feed.spec.name());
      }
      snapshots.request(feed.spec.name(), requests.snapshot());
      if (requests.repair() > feed.ledger.state.generation) {
        feed.ledger.doubt("a repair was requested");
      }
    }
  }

  /** The binlog reports DDL. Otherwise, and for a dataset that waits for it, we must look. */
  private void checkLayouts(long nowMs) {
    if (unchecked.isEmpty() && nowMs >= nextLayoutsMs) {
      feeds.all().stream()
          .filter(feed -> mode != SourceConfig.CaptureMode.BINLOG || feed.reader() == null)
          .forEach(unchecked::add);
      nextLayoutsMs = nowMs + LAYOUTS_MS;
    }
    for (int i = 0; i < 10 && !unchecked.isEmpty(); i++) {
      feeds.refreshLayout(unchecked.remove());
    }
    // One unusable dataset does not stop the others; it shows in the log, the status and the
    // metrics.
    if (feeds.all().stream().anyMatch(feed -> feed.fault() == null)) {
      usableMs = nowMs;
    } else if (nowMs - usableMs > FAULT_PATIENCE_MS) {
      throw Objects.requireNonNull(feeds.all().iterator().next().fault());
    }
  }

  private void beat(long nowMs) {
    if (heartbeatMark > 0 && changes.passedMark() >= heartbeatMark) {
      heartbeatMark = 0;
      for (Feed feed : feeds.all()) {
        Ledger ledger = feed.ledger;
        if (ledger.state.generation > 0) {
          // Without capture, a copy is as old as the snapshot that it came from.
          long ts =
              mode == SourceConfig.CaptureMode.NONE && ledger.whole != null
                  ? ledger.whole.startedMs()
                  : changes.passedMark();
          feed.announce(
              Action.HEARTBEAT, new Entity.Heartbeat(ledger.state.generation), Origin.NONE, ts);
        }
      }
    }
    if (heartbeatMark == 0 && nowMs >= nextHeartbeatMs) {
      heartbeatMark = feeds.capture.mark();
      nextHeartbeatMs = nowMs + heartbeatMs;
    }
  }
}
