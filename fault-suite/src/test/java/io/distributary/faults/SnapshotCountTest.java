package io.distributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SnapshotCountTest {
  @Test
  void doubtsThatOneSnapshotAnswersCountOnce() {
    // The last two lines are another worker's.
    String log =
        """
        [06:18:28] [s-source|task-0] Dataset lines needs a snapshot: forgotten in a restart
        [06:18:31] [s-source|task-0] Dataset lines needs a snapshot: raised again
        [06:18:31] [s-source|task-0] Dataset orders needs a snapshot: first
        [06:18:32] [s-source|task-0] Snapshot 1 of dataset lines begins: raised again
        [06:18:35] [s-source|task-0] Dataset orders needs a snapshot: second
        [06:18:33] [s-source|task-0] Snapshot 2 of dataset orders begins: first
        [06:18:34] [s-source|task-0] Snapshot 3 of dataset lines begins: routine
        """;
    assertThat(SnapshotCount.doubtsThatCostASnapshot(log))
        .extracting(doubt -> doubt.group(2))
        .containsExactly("raised again", "first", "second");
  }

  @Test
  void onlyAStopOfTheDatasetsTaskWhileItReconnectsIsAnUnfinishedRestart() {
    String log =
        """
        [s-source|task-0] The source will try again. Cannot read the binlog
        [s-source|task-0] The source works again, after 900 ms
        [s-source|task-0] Stopping task s-source-0
        [s-source|task-0] Creating task s-source-0
        [s-source|task-0] Dataset orders needs a snapshot: a change in shops cascaded to orders
        [s-source|task-0] The source will try again. Cannot read the binlog
        [s-source|task-1] Dataset lines needs a snapshot: a change in shops cascaded to orders
        [s-source|task-1] Stopping task s-source-1
        [s-source|task-0] Stopping task s-source-0
        [s-source|task-0] The source will try again. Cannot describe topic orders
        [s-source|task-0] Creating task s-source-0
        [s-source|task-0] Stopping task s-source-0
        """;
    assertThat(SnapshotCount.unfinishedRestarts(log, "orders")).isOne();
    assertThat(SnapshotCount.unfinishedRestarts(log, "lines")).isZero();
    assertThat(SnapshotCount.unfinishedRestarts(log, "items")).isZero();
  }
}
