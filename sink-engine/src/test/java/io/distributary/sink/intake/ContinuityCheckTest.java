package io.distributary.sink.intake;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.metrics.OutageTimer;
import io.distributary.sink.metrics.ReplicaMetrics;
import io.distributary.sink.state.Position;
import io.distributary.sink.testing.ManualTime;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the check against a log that is a set of offsets, all with one old timestamp. */
class ContinuityCheckTest {
  private final ManualTime time = new ManualTime();
  private final NavigableSet<Long> log = new TreeSet<>();
  private final PartitionClaim claim =
      new PartitionClaim(
          new TopicPartition("orders", 0), new ReplicaMetrics(new OutageTimer(time), time));
  private ContinuityCheck check = new ContinuityCheck(claim, Position.from(0), time);
  private long position;
  private long timestamp = 1;

  @Test
  void holesThatCompactionLeftAreNoLoss() {
    log.addAll(List.of(0L, 50L, 51L, 300L, 900L, 901L));
    assertThat(read(4)).containsOnly(Discontinuity.NONE);
    time.advance(2000);
    assertThat(read(2)).containsOnly(Discontinuity.NONE);
    assertThat(position).isEqualTo(902);
  }

  @Test
  void aLossJustAfterAHarmlessHoleIsFoundOut() {
    log.addAll(List.of(0L, 50L, 51L, 300L, 301L, 302L));
    assertThat(read(2)).containsOnly(Discontinuity.NONE);
    log.headSet(300L).clear();
    read(1);
    time.advance(2000);
    assertThat(read(2)).containsExactly(Discontinuity.LOST_EARLIER, Discontinuity.NONE);
  }

  @Test
  void aLossAsNarrowAsTheTopicsMarkersIsFoundAfterARestart() {
    claim.harmlessSkip = 5;
    log.addAll(List.of(14L, 15L));
    check = new ContinuityCheck(claim, new Position(10, true, 1, -1, -1), time);
    assertThat(read(1)).containsExactly(Discontinuity.LOST);
  }

  @ParameterizedTest
  @CsvSource({"1, NONE", "2, LOST_EARLIER"})
  void aTopicThatWasRecreatedAndOutgrewTheOffsetBetweenTwoFetchesIsFoundOut(
      long timestampsAfter, Discontinuity expected) {
    log.addAll(List.of(0L, 1L, 2L, 3L));
    read(2);
    time.advance(1000);
    timestamp = timestampsAfter;
    assertThat(read(1)).containsExactly(Discontinuity.NONE);
    time.advance(20_000);
    check.recheckIfDue();
    assertThat(read(1)).containsExactly(expected);
    assertThat(position).isEqualTo(4);
  }

  private List<Discontinuity> read(int records) {
    List<Discontinuity> found = new ArrayList<>();
    while (found.size() < records) {
      long seek = check.takeSeek();
      long offset = log.ceiling(seek == Position.UNKNOWN ? position : seek);
      position = offset + 1;
      Optional.ofNullable(check.admit(offset, timestamp, time.elapsedMs())).ifPresent(found::add);
    }
    return found;
  }
}
