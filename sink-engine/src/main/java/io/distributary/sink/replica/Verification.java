package io.distributary.sink.replica;

import io.distributary.sink.routing.Route;
import io.distributary.sink.store.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tally of a routine snapshot's comparison with a live replica.
 *
 * <p>A snapshot's row can be newer than the replica's because its change is still to come. The
 * source sends that change before the snapshot's end, so a row that differs is only a suspect until
 * then.
 */
final class Verification {
  private static final Logger log = LoggerFactory.getLogger(Verification.class);
  private static final int MOST_SUSPECTS = 50_000;
  private static final int OFFSETS_LOGGED = 10;

  private record ExpectedRow(Write write, long offset) {}

  final long beginOffset;

  private final Map<String, ExpectedRow> uncompared = new LinkedHashMap<>();
  private final Map<String, Long> suspects = new LinkedHashMap<>();
  private @Nullable Route route;
  private long suspectsNotKept;

  Verification(long beginOffset) {
    this.beginOffset = beginOffset;
  }

  void expect(Write write, Route its, long offset) {
    if (write.id() != null && write.overwrites()) {
      uncompared.put(write.id(), new ExpectedRow(write, offset));
      route = its;
    }
  }

  /** A change has come, which makes the snapshot's version of the row old news. */
  void changed(@Nullable String rowId) {
    uncompared.remove(rowId);
    suspects.remove(rowId);
  }

  /** Null if there is nothing to compare. */
  @Nullable Route routeOfUncompared() {
    return uncompared.isEmpty() ? null : route;
  }

  List<Write> uncompared() {
    return uncompared.values().stream().map(ExpectedRow::write).toList();
  }

  /** Takes those of {@link #uncompared} that would change the target. */
  void compared(List<Write> differing) {
    for (Write write : differing) {
      ExpectedRow expected = uncompared.get(write.id());
      if (expected != null && suspects.size() < MOST_SUSPECTS) {
        suspects.put(write.id(), expected.offset());
      } else {
        suspectsNotKept++;
      }
    }
    uncompared.clear();
  }

  /** The rows that were wrong or missing. */
  long differing() {
    return suspects.size() + suspectsNotKept;
  }

  /** Logs and returns the number of rows that were wrong, missing or extra. */
  long report(Route its, TopicPartition partition, long extra, boolean mended) {
    long differing = differing();
    if (differing + extra > 0) {
      log.warn(
          "Drift in {}: {} rows wrong or missing and {} extra, {}. The first are at {} offsets {}",
          its.target(),
          differing,
          extra,
          mended ? "now mended" : "which snapshot.mode=repair would mend",
          partition,
          suspects.values().stream().limit(OFFSETS_LOGGED).toList());
    }
    return differing + extra;
  }
}
