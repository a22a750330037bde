package io.distributary.base;

/** How large a message a task can carry in the worker's heap. */
public final class HeapLimit {
  private static final long MIB = 1 << 20;
  private static final long WORKERS_OWN_BYTES = 48 * MIB;

  // Two of the consumer's fetches, the record, and two in a store's client.
  private static final int COPIES = 5;

  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  /** Messages of Kafka's usual size are never refused. */
  public static final long LARGEST_MESSAGE_BYTES =
      Math.max(MIB, (HEAP_BYTES - WORKERS_OWN_BYTES) / COPIES);

  private HeapLimit() {}

  /** For a message past {@link #LARGEST_MESSAGE_BYTES}. */
  public static String refusal(long messageBytes) {
    return "a message of %d bytes needs a heap of at least %d MiB, and this worker has %d MiB; raise -Xmx in its KAFKA_HEAP_OPTS"
        .formatted(
            messageBytes,
            (WORKERS_OWN_BYTES + COPIES * messageBytes + MIB - 1) / MIB,
            HEAP_BYTES / MIB);
  }

  /** For when the worker's tasks together have used the heap up. */
  public static String exhaustion() {
    return "The worker's heap of %d MiB ran out. It needs %d MiB, and for each task %d times its largest message; raise -Xmx in its KAFKA_HEAP_OPTS"
        .formatted(HEAP_BYTES / MIB, WORKERS_OWN_BYTES / MIB, COPIES);
  }
}
