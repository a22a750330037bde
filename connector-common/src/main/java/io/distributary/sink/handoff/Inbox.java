package io.distributary.sink.handoff;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Gathers records across polls while the writer is busy. The writer takes all that is there as soon
 * as it is free, so batches are as large as the store's pace makes them and an idle sink adds no
 * wait.
 */
public final class Inbox {
  /** The partitions to claim, and then the records to apply. */
  public record Delivery(List<Tenure> claims, List<Arrival> arrivals) {}

  private final long maxBytes;
  private Delivery gathering = new Delivery(new ArrayList<>(), new ArrayList<>());
  private long bytes;
  private boolean writerBusy;

  public Inbox(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  public synchronized void requestClaim(Tenure tenure) {
    gathering.claims.add(tenure);
    notifyAll();
  }

  /** Takes a poll's records even when full: the caller stops polling until there is room. */
  public synchronized void add(List<Arrival> arrivals, long theirBytes) {
    gathering.arrivals.addAll(arrivals);
    bytes += theirBytes;
    notifyAll();
  }

  public synchronized boolean awaitRoom(long timeoutMs) throws InterruptedException {
    return await(() -> bytes < maxBytes, timeoutMs);
  }

  public synchronized void awaitDrained(long timeoutMs) throws InterruptedException {
    await(() -> !writerBusy && isEmpty(), timeoutMs);
  }

  /** For the writer, which is taken to have finished the last delivery. May be empty. */
  public synchronized Delivery take(long timeoutMs) throws InterruptedException {
    writerBusy = false;
    notifyAll();
    writerBusy = await(() -> !isEmpty(), timeoutMs);
    Delivery taken = gathering;
    gathering = new Delivery(new ArrayList<>(), new ArrayList<>());
    bytes = 0;
    notifyAll();
    return taken;
  }

  private boolean isEmpty() {
    return gathering.claims.isEmpty() && gathering.arrivals.isEmpty();
  }

  private boolean await(BooleanSupplier condition, long timeoutMs) throws InterruptedException {
    long deadline = System.nanoTime() + timeoutMs * 1_000_000;
    while (!condition.getAsBoolean()) {
      long leftMs = (deadline - System.nanoTime()) / 1_000_000;
      if (leftMs <= 0) {
        return false;
      }
      wait(leftMs);
    }
    return true;
  }
}
