package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A message's place in its dataset.
 *
 * @param snapshot the id of the snapshot that republishes the message, or {@link #NONE}
 * @param ts when the source committed the change, in epoch milliseconds, or {@link #NONE}
 */
public record Origin(String dataset, long epoch, long seq, long snapshot, long ts) {
  public static final long NONE = -1;

  /**
   * The Kafka header in which a heartbeat answers {@code distributary wait}: the messages before it
   * hold all that was committed before the request with this id.
   */
  public static final String WAIT_HEADER = "distributary.wait";

  /**
   * How a source's message starts, up to the digits of its {@code seq}. {@link SnapshotRun} knows a
   * message by these bytes and those of {@link #bytesAfterSeq}.
   */
  public static byte[] bytesBeforeSeq(String dataset, long epoch) {
    String name = Value.of(dataset).json();
    return ("{\"origin\":{\"dataset\":" + name + ",\"epoch\":" + epoch + ",\"seq\":")
        .getBytes(UTF_8);
  }

  /**
   * What follows the digits of {@code seq}, up to and with the comma before the message's next
   * field. Either argument may be {@link #NONE}.
   */
  public static byte[] bytesAfterSeq(long snapshot, long ts) {
    return ((snapshot == NONE ? "" : ",\"snapshot\":" + snapshot)
            + (ts == NONE ? "" : ",\"ts\":" + ts)
            + "},")
        .getBytes(UTF_8);
  }

  public boolean isFlagged() {
    return snapshot != NONE;
  }
}
