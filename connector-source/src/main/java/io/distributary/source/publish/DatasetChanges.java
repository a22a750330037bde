package io.distributary.source.publish;

import io.distributary.source.capture.Changes;
import io.distributary.source.dataset.WatchedColumns;
import java.util.ArrayList;
import java.util.List;

/**
 * One dataset's changes, from capture to its topic. Its position moves only past what it has sent,
 * so a dataset that is held up stays behind alone.
 */
final class DatasetChanges {
  private final DatasetProgress progress;
  private final RowSender sender;
  private final DatasetMetrics metrics;
  private final DatasetReads reads;
  private final List<Long> sentChangeRows = new ArrayList<>();

  /** What is being read. Later changes wait in {@link #next}, so that it comes to an end. */
  private ChangeBacklog current = new ChangeBacklog();

  private ChangeBacklog next = new ChangeBacklog();

  /** Of {@link #current}, which a background read may be changing. */
  private int currentSize;

  private long passedMark;

  DatasetChanges(
      DatasetProgress progress, RowSender sender, DatasetMetrics metrics, DatasetReads reads) {
    this.progress = progress;
    this.sender = sender;
    this.metrics = metrics;
    this.reads = reads;
  }

  /** {@code watches} are those of the dataset's layout; none while it is unreadable. */
  void accept(Changes batch, List<WatchedColumns> watches) {
    Changes.Dirty dirty = batch.datasets().get(progress.dataset());
    if (dirty != null) {
      if (dirty.doubt() != null) {
        progress.doubt(dirty.doubt());
      }
      next.add(dirty, watches);
    }
    if (batch.covers(progress.dataset())) {
      next.reach(batch, progress.dataset());
    }
    advance();
  }

  /** The keys and values that are still to be read. */
  int size() {
    return currentSize + next.size();
  }

  /** All commits before this {@link Capture#mark} have been sent. */
  long passedMark() {
    return passedMark;
  }

  /** Does one read's worth, or has it done in the background. */
  void readSome(DatasetServer.Resolved readers) {
    ChangeBacklog backlog = current;
    reads.submit(
        DatasetReads.Purpose.CHANGES,
        size(),
        readers,
        (rows, most) -> {
          ChangeBacklog.Portion portion = backlog.readSome(rows, most);
          return new DatasetReads.Result(
              portion.asked(), () -> publish(portion, backlog.committedMs()));
        });
  }

  /** The change table's rows whose keys have been sent since the last call. */
  List<Long> takeSentChangeRows() {
    List<Long> ids = List.copyOf(sentChangeRows);
    sentChangeRows.clear();
    return ids;
  }

  /** Forgets what a snapshot will cover. No read may be pending. */
  void drop(boolean keysToo) {
    for (ChangeBacklog backlog : List.of(current, next)) {
      backlog.dropLookups();
      if (keysToo) {
        backlog.dropKeys();
      }
    }
    currentSize = current.size();
    advance();
  }

  /** Gives up all that is still to be read. A read that is pending keeps its backlog to itself. */
  void replaceBySnapshot() {
    progress.doubt("more changes gathered than can be kept while it was held up");
    current = current.withoutValues();
    drop(true);
  }

  private void publish(ChangeBacklog.Portion portion, long committedMs) {
    if (portion.tooManyKeys()) {
      progress.doubt("one change touched too many of its rows");
    }
    if (!portion.messages().isEmpty()) {
      progress.changesSent(sender.sendChanges(portion.messages(), committedMs));
      metrics.countChanges(portion.messages().size());
    }
    currentSize = current.size();
    advance();
  }

  private void advance() {
    // The second turn is for later changes that had nothing to read.
    for (int turn = 0; turn < 2 && currentSize == 0; turn++) {
      progress.captureReached(current.position, current.reachedMs);
      passedMark = Math.max(passedMark, current.mark);
      sentChangeRows.addAll(current.changeRows);
      current = next;
      currentSize = current.size();
      next = new ChangeBacklog();
    }
  }
}
