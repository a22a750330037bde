package io.distributary.source.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.DatasetState.Snapshot;
import io.distributary.source.state.StateStore;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SnapshotRestTest {
  private static final long START_MS = 1_000_000;
  private static final long DAY_MS = 86_400_000;
  private static final TopicFacts WITHOUT_THE_SNAPSHOT =
      new TopicFacts("t", "id", false, -1, -1, 1 << 20, List.of(50L), List.of(90L));

  @Test
  void aSlowSnapshotIsFollowedByAsLongARest() {
    long[] pagesMs = LongStream.rangeClosed(0, 600).map(second -> 1000 * second).toArray();
    assertThat(isDueAfter(590_000, pagesMs)).isFalse();
    assertThat(isDueAfter(610_000, pagesMs)).isTrue();
  }

  @Test
  void anOutageDuringASnapshotDoesNotPutTheNextOneOff() {
    assertThat(isDueAfter(10_000, 0, 100, DAY_MS, DAY_MS + 100)).isTrue();
  }

  private static boolean isDueAfter(long restedMs, long... pagesMs) {
    Ledger ledger = new Ledger(new StateStore.Entry("c", "d", 1, 0, new DatasetState()));
    LongStream.of(pagesMs).forEach(ms -> ledger.effort.pageRead(START_MS + ms));
    long endedMs = START_MS + pagesMs[pagesMs.length - 1];
    ledger.whole = new Snapshot(0, List.of(0L), 1, START_MS, List.of(), 1, endedMs);
    return new SnapshotSchedule(null).due(ledger, WITHOUT_THE_SNAPSHOT, 0, endedMs + restedMs)
        != null;
  }
}
