package io.distributary.sink.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.distributary.protocol.CutMark;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a partition stands among the source's cuts. The field names are a stored format.
 *
 * @param group partitions that have the same one show one state of the source together; 0 for none
 * @param reason why it has no group
 * @param session with the next three, from the partition's last mark
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Consistency(
    long group,
    @Nullable Inconsistency reason,
    @Nullable String session,
    long cut,
    int index,
    long timeMs) {

  public static Consistency at(CutMark mark, long group) {
    return new Consistency(group, null, mark.session(), mark.cut(), mark.index(), mark.timeMs());
  }

  public static Consistency lacking(Inconsistency reason) {
    return new Consistency(0, reason, null, 0, 0, 0);
  }

  /** For when no cut has touched the partition until this time. */
  public Consistency asOf(long laterMs) {
    return new Consistency(group, reason, session, cut, index, Math.max(timeMs, laterMs));
  }

  /** Whether the two differ at most in how far the source has come. */
  public static boolean areAlike(@Nullable Consistency one, @Nullable Consistency other) {
    return (one == null || other == null)
        ? (one == null && other == null)
        : (one.group == other.group
            && one.reason == other.reason
            && Objects.equals(one.session, other.session));
  }

  /** Only for one that has a group. */
  public CutMark mark() {
    return new CutMark(Objects.requireNonNull(session), cut, cut, timeMs, index, null, List.of());
  }
}
