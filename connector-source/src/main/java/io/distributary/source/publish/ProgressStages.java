package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.source.kafka.Deliveries;
import io.distributary.source.state.DatasetState.Progress;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's progress passes three stages: sent, acknowledged and saved. Only the acknowledged
 * stage is ever saved, so a successor repeats messages but misses none.
 */
final class ProgressStages {
  private final TimeSource time;
  private @Nullable SentProgress sent;
  private Progress acknowledged;
  private Progress saved;
  private long savedMs;

  private record SentProgress(Progress progress, Deliveries.Receipt receipt) {}

  ProgressStages(Progress saved, TimeSource time) {
    this.time = time;
    this.saved = saved;
    this.acknowledged = saved;
  }

  Progress acknowledged() {
    return acknowledged;
  }

  /** Promotes what Kafka has acknowledged, and notes what has been sent since. */
  void settle(Supplier<Progress> latest, Deliveries deliveries) {
    promote();
    if (sent == null) {
      sent = new SentProgress(latest.get(), deliveries.receipt());
      promote();
    }
  }

  /** Applies a decision to all that has yet to be saved. */
  void amend(UnaryOperator<Progress> decision) {
    acknowledged = decision.apply(acknowledged);
    if (sent != null) {
      sent = new SentProgress(decision.apply(sent.progress()), sent.receipt());
    }
  }

  void markSaved() {
    saved = acknowledged;
    savedMs = time.nowMs();
  }

  boolean needsSaving(long busyEveryMs, long idleEveryMs) {
    long everyMs = acknowledged.publishedMs() != saved.publishedMs() ? busyEveryMs : idleEveryMs;
    return !Objects.equals(acknowledged.whole(), saved.whole())
        || (saved.position() == null && acknowledged.position() != null)
        || (!acknowledged.equals(saved) && time.nowMs() - savedMs >= everyMs);
  }

  private void promote() {
    if (sent != null && sent.receipt().isAcknowledged()) {
      acknowledged = sent.progress();
      sent = null;
    }
  }
}
