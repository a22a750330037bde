package io.distributary.source.publish;

import io.distributary.source.capture.Changes;
import io.distributary.source.kafka.TopicWriter.Receipt;
import io.distributary.source.state.StateStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Publishes one batch of changes after another, a read at a time, the datasets taking turns. */
final class ChangePublisher {
  private static final long QUIET_AFTER_NS = TimeUnit.SECONDS.toNanos(1);

  private final Feeds feeds;
  private final StateStore store;
  private final Deque<Feed> waiting = new ArrayDeque<>();
  private final Deque<Sent> unacknowledged = new ArrayDeque<>();
  private @Nullable Changes batch;
  private long passedMark;
  private boolean started;
  private long quietFromNs = System.nanoTime();

  private record Sent(Changes changes, List<Receipt> receipts) {}

  ChangePublisher(Feeds feeds, StateStore store) {
    this.feeds = feeds;
    this.store = store;
  }

  /** All commits before this {@link Capture#mark} have been sent. */
  long passedMark() {
    return passedMark;
  }

  /** Whether the first batch, which brings the doubts about the saved positions, has come. */
  boolean hasStarted() {
    return started;
  }

  /** Whether rows have changed just now, so that more are likely to. */
  boolean areFlowing() {
    return quietFromNs - System.nanoTime() > 0;
  }

  /** Returns false if there was nothing to do. */
  boolean publishSome() {
    releaseAcknowledged();
    Changes current = batch == null ? take() : batch;
    if (current == null) {
      return false;
    }
    Feed feed = waiting.poll();
    if (feed != null && feed.hasBacklog()) {
      feeds.read(feed, feed::publishSome);
      quietFromNs = System.nanoTime() + QUIET_AFTER_NS;
      if (feed.hasBacklog()) {
        waiting.add(feed);
      }
    }
    if (waiting.isEmpty()) {
      finish(current);
    }
    return true;
  }

  private @Nullable Changes take() {
    Changes taken = feeds.capture.take();
    if (taken != null) {
      taken
          .datasets()
          .forEach(
              (dataset, dirty) -> {
                Feed feed = feeds.get(dataset);
                feed.accept(dirty);
                if (dirty.doubt() != null) {
                  feeds.refreshLayout(feed);
                }
                waiting.add(feed);
              });
      started = true;
    }
    batch = taken;
    return taken;
  }

  private void finish(Changes changes) {
    for (Feed feed : feeds.all()) {
      String position = changes.positionOf(feed.spec.name());
      feed.ledger.position = position == null ? feed.ledger.position : position;
      if (feed.reader() != null) {
        feed.ledger.caughtUpMs = Math.max(feed.ledger.caughtUpMs, changes.reachedMs());
      }
    }
    passedMark = Math.max(passedMark, changes.mark());
    unacknowledged.add(
        new Sent(
            changes,
            changes.datasets().keySet().stream()
                .map(name -> feeds.get(name).writer.receipt())
                .toList()));
    batch = null;
  }

  private void releaseAcknowledged() {
    while (!unacknowledged.isEmpty()
        && unacknowledged.element().receipts().stream().allMatch(Receipt::isAcknowledged)) {
      // A doubt must outlive the changes that caused it.
      Ledger.save(store, feeds.ledgers().stream().filter(Ledger::isUrgent).toList());
      feeds.capture.release(unacknowledged.remove().changes());
    }
  }
}
