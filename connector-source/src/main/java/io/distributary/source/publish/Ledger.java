package io.distributary.source.publish;

import io.distributary.source.kafka.TopicWriter;
import io.distributary.source.kafka.TopicWriter.Receipt;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.DatasetState.Progress;
import io.distributary.source.state.DatasetState.Snapshot;
import io.distributary.source.state.StateStore;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A dataset's progress at three stages: sent (the fields here), acknowledged ({@code
 * state.progress}), and saved. Only the acknowledged stage is ever saved.
 */
final class Ledger {
  private static final Logger log = LoggerFactory.getLogger(Ledger.class);

  final StateStore.Entry entry;
  final DatasetState state;

  @Nullable String position;
  @Nullable Snapshot running;
  @Nullable Snapshot whole;
  long bytesSinceSnapshot;
  long publishedMs;
  long caughtUpMs;

  /** When the present doubt arose. */
  long doubtedMs;

  /** The time that the latest snapshot has had from this session. */
  SnapshotEffort effort = new SnapshotEffort();

  private @Nullable Checkpoint checkpoint;
  private Progress saved;
  private long savedMs;
  private boolean urgent;

  private record Checkpoint(Progress progress, Receipt receipt) {}

  Ledger(StateStore.Entry entry) {
    this.entry = entry;
    this.state = entry.state();
    this.saved = state.progress;
    this.position = saved.position();
    this.running =
        saved.running() != null && saved.running().id() == state.snapshot ? saved.running() : null;
    this.whole = saved.whole();
    this.bytesSinceSnapshot = saved.bytesSinceSnapshot();
    this.publishedMs = saved.publishedMs();
    this.caughtUpMs = saved.caughtUpMs();
  }

  /** Has the next snapshot raise the generation. One that is under way finishes first. */
  void doubt(String reason) {
    if (state.doubt == null) {
      if (state.generation > 0) {
        log.info("Dataset {} needs a snapshot: {}", entry.dataset(), reason);
      }
      state.doubt = state.generation > 0 ? reason : "it is new";
      doubtedMs = System.currentTimeMillis();
      urgent = true;
    }
  }

  /** A doubt that also makes the snapshot under way useless. */
  void abandon(String reason) {
    doubt(reason);
    running = null;
    state.snapshot++;
    urgent = true;
  }

  void setProblem(@Nullable String problem) {
    urgent |= !Objects.equals(problem, state.problem);
    state.problem = problem;
  }

  /** Promotes what Kafka has acknowledged, and notes what has been sent since. */
  void settle(TopicWriter writer) {
    promote();
    if (checkpoint == null) {
      checkpoint =
          new Checkpoint(
              new Progress(position, running, whole, bytesSinceSnapshot, publishedMs, caughtUpMs),
              writer.receipt());
      promote();
    }
  }

  boolean isUrgent() {
    return urgent;
  }

  boolean needsSaving(long nowMs, long busyEveryMs, long idleEveryMs) {
    Progress acknowledged = state.progress;
    boolean busy = acknowledged.publishedMs() != saved.publishedMs();
    return urgent
        || !Objects.equals(acknowledged.whole(), saved.whole())
        || (saved.position() == null && acknowledged.position() != null)
        || (!acknowledged.equals(saved) && nowMs - savedMs >= (busy ? busyEveryMs : idleEveryMs));
  }

  static void save(StateStore store, List<Ledger> ledgers) {
    if (ledgers.isEmpty()) {
      return;
    }
    store.save(
        ledgers.stream()
            .map(ledger -> ledger.entry)
            .sorted(Comparator.comparing(StateStore.Entry::dataset))
            .toList());
    for (Ledger ledger : ledgers) {
      ledger.saved = ledger.state.progress;
      ledger.savedMs = System.currentTimeMillis();
      ledger.urgent = false;
    }
  }

  private void promote() {
    if (checkpoint != null && checkpoint.receipt().isAcknowledged()) {
      state.progress = checkpoint.progress();
      checkpoint = null;
    }
  }
}
