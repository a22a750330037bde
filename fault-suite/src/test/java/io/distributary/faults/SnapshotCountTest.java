package io.distributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SnapshotCountTest {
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
