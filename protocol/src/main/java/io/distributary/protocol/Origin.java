package io.distributary.protocol;

/**
 * A message's place in its dataset.
 *
 * @param snapshot the id of the snapshot that republishes the message, or {@link #NONE}
 * @param ts when the source committed the change, in epoch milliseconds, or {@link #NONE}
 */
public record Origin(String dataset, long epoch, long seq, long snapshot, long ts) {
  public static final long NONE = -1;

  public boolean isFlagged() {
    return snapshot != NONE;
  }
}
