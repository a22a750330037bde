package io.distributary.sink.state;

import io.distributary.sink.state.PartitionState.Written;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's part in the rebuild of its target. The partition's phase and position are then
 * those of the new shape. The field names are a stored format.
 *
 * @param rebuild its id
 * @param served how far the serving rows are, until the partition's position has passed that
 * @param beganAt the offset of the snapshot that fills the new shape; unknown for as long as the
 *     partition has surely written no row in it
 */
public record RebuildShare(long rebuild, Position served, long beganAt) {
  // Far more than clocks differ. A record that is this much younger is of a recreated topic.
  private static final long SURELY_LATER_MS = 60_000;
  private static final double MOST_UNTIL_WHOLE = 0.99;

  /** A dataset's partition has one target at a time, which is the last that it wrote to. */
  public static @Nullable RebuildShare in(List<Written> written) {
    return written.isEmpty() ? null : written.get(written.size() - 1).share();
  }

  /** Whether the serving rows have yet to get the record at this offset. */
  public boolean servedBefore(long offset, long timestamp) {
    return offset >= served.offset()
        || (served.timestamp() != Position.UNKNOWN
            && timestamp - served.timestamp() > SURELY_LATER_MS);
  }

  public boolean servedBefore(Position position) {
    return servedBefore(position.offset(), position.timestamp());
  }

  /** Whether the new shape has all the partition's rows, and none staler than the serving one. */
  public boolean completeIn(PartitionState partition) {
    return partition.phase() == Phase.LIVE
        && servedBefore(partition.position())
        && partition.unmendedOffset() == null;
  }

  /** From 0 to 1, by the offsets that had to be read again. */
  public double progressIn(PartitionState partition) {
    if (completeIn(partition)) {
      return 1;
    }
    double read =
        (partition.position().offset() - beganAt)
            / Math.max(1.0, (double) (served.offset() - beganAt));
    return beganAt == Position.UNKNOWN ? 0 : Math.max(0, Math.min(MOST_UNTIL_WHOLE, read));
  }

  public RebuildShare servedTo(Position position) {
    return new RebuildShare(rebuild, position, beganAt);
  }

  public RebuildShare begunAt(long offset) {
    return new RebuildShare(rebuild, served, offset);
  }
}
