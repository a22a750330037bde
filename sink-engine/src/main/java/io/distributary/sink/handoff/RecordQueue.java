package io.distributary.sink.handoff;

import io.distributary.base.TimeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Gathers records across polls while the writer is busy. The writer takes all that is there as soon
 * as it is free, so batches are as large as the store's pace makes them and an idle sink adds no
 * wait. Only while a backlog pours in does a free writer let a batch grow a little.
 */
public final class RecordQueue {
  // This many records at once mean a backlog, in which a larger batch spreads its fixed costs.
  private static final int BACKLOG_RECORDS = 100;
  private static final int WORTHWHILE_RECORDS = 8192;
  private static final long LONGEST_LULL_MS = 8;
  private static final long LONGEST_LINGER_MS = 50;

  /** The partitions to claim, and then the records to apply. */
  public record Delivery(List<PartitionClaim> claims, List<IncomingRecord> records) {}

  private final long maxBytes;
  private final TimeSource time;
  private Delivery gathering = new Delivery(new ArrayList<>(), new ArrayList<>());
  private long bytes;
  private int decoded;
  private long lullsAtMs;
  private boolean writerBusy;
  private boolean gatheredOversized;
  private boolean writesOversized;

  public RecordQueue(long maxBytes, TimeSource time) {
    this.time = time;
    this.maxBytes = maxBytes;
  }

  public synchronized void requestClaim(PartitionClaim claim) {
    gathering.claims.add(claim);
    notifyAll();
  }

  /**
   * Takes a poll's records even when full: the caller stops polling until there is room. After a
   * record that is larger than a batch, there is none until it is written.
   */
  public synchronized void add(
      List<IncomingRecord> records, int decodedOnes, long theirBytes, long largestsBytes) {
    boolean wasEmpty = isEmpty();
    gathering.records.addAll(records);
    decoded += decodedOnes;
    bytes += theirBytes;
    gatheredOversized |= largestsBytes > maxBytes;
    if (decodedOnes > 0) {
      lullsAtMs = time.elapsedMs() + LONGEST_LULL_MS;
    }
    if (wasEmpty || !isWorthGrowing()) {
      notifyAll();
    }
  }

  public synchronized boolean awaitRoom(long timeoutMs) throws InterruptedException {
    return await(() -> bytes < maxBytes && !writesOversized, timeoutMs);
  }

  public synchronized void awaitDrained(long timeoutMs) throws InterruptedException {
    await(() -> !writerBusy && isEmpty(), timeoutMs);
  }

  /** For the writer, once it has finished with what it took. */
  public synchronized void noteWritten() {
    writerBusy = false;
    writesOversized = false;
    notifyAll();
  }

  /** For the writer. May be empty. */
  public synchronized Delivery take(long timeoutMs) throws InterruptedException {
    writerBusy = await(() -> !isEmpty(), timeoutMs);
    linger();
    Delivery taken = gathering;
    gathering = new Delivery(new ArrayList<>(), new ArrayList<>());
    writesOversized = gatheredOversized;
    gatheredOversized = false;
    decoded = 0;
    bytes = 0;
    notifyAll();
    return taken;
  }

  private void linger() throws InterruptedException {
    long deadlineMs = time.elapsedMs() + LONGEST_LINGER_MS;
    for (long leftMs;
        isWorthGrowing() && (leftMs = Math.min(deadlineMs, lullsAtMs) - time.elapsedMs()) > 0; ) {
      time.waitOn(this, leftMs);
    }
  }

  /** Records that are passed over do not count: a change among them must not wait for them. */
  private boolean isWorthGrowing() {
    return decoded >= BACKLOG_RECORDS && decoded < WORTHWHILE_RECORDS && bytes < maxBytes;
  }

  private boolean isEmpty() {
    return gathering.claims.isEmpty() && gathering.records.isEmpty();
  }

  private boolean await(BooleanSupplier condition, long timeoutMs) throws InterruptedException {
    long deadlineMs = time.elapsedMs() + timeoutMs;
    while (!condition.getAsBoolean()) {
      long leftMs = deadlineMs - time.elapsedMs();
      if (leftMs <= 0) {
        return false;
      }
      time.waitOn(this, leftMs);
    }
    return true;
  }
}
