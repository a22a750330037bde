package io.distributary.sink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Phase;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of {@link SinkContract} on a dataset's replica. */
public abstract class DatasetCases extends OneDatasetCases {
  DatasetCases(SinkContract store) {
    super(store);
  }

  private SinkDriver liveSink() {
    return live(store.sink(topic));
  }

  @Test
  void buildsFromTheFirstWholeSnapshotAndThenSkipsTheOthers() {
    feed.begin();
    topic.dropHistory();
    feed.republish().change(1, "early").end();
    SinkDriver sink = store.sink(topic).start().catchUp();
    assertThat(sink.state(0).phase()).isEqualTo(Phase.BUILDING);
    assertThat(store.rows(name)).isEmpty();

    feed.begin().change(2, null).republish().change(3, "during").newEpoch().change(4, null);
    sink.catchUp().start();
    feed.end();
    assertLiveAndEqual(sink);

    store.writeByHand(name, 5, "by hand");
    feed.snapshot().change(6, "after");
    sink.catchUp();
    assertThat(store.rows(name).get("5")).containsEntry("a", "by hand");
    assertThat(store.rows(name).get("6")).containsEntry("a", "after");
  }

  @Test
  void dropsRepeatsAndTheMessagesOfAReplacedTask() {
    SinkDriver sink = liveSink();
    feed.newEpoch().change(1, "new").change(1, "newer");
    feed.stray(2, 0, 1, "repeated");
    feed.stray(1, 23, 2, "stalled");
    topic.skipOffsets(0, 1);
    feed.newEpoch().heartbeat();
    assertLiveAndEqual(sink);
  }

  @Test
  void repairsAfterRetentionHasOvertakenItAndAfterARestartMidway() {
    SinkDriver sink = liveSink();
    sink.stop();
    feed.change(1, null).change(2, "missed");
    topic.dropHistory();
    feed.newEpoch().change(3, "seen");
    sink.start().catchUp();
    assertThat(sink.state(0).phase()).isEqualTo(Phase.REPAIRING);
    assertThat(store.rows(name)).hasSize(20);
    assertThat(store.rows(name).get("3")).containsEntry("a", "seen");

    feed.begin().republish().change(30, "during");
    sink.catchUp().start();
    feed.end();
    assertLiveAndEqual(sink);
  }

  @Test
  void repairsForANewGenerationAndARecreatedTopic() {
    SinkDriver sink = liveSink();
    feed.table().remove(1);
    feed.newGeneration().heartbeat();
    assertThat(sink.catchUp().state(0).phase()).isEqualTo(Phase.REPAIRING);
    feed.snapshot();
    assertLiveAndEqual(sink);

    sink.stop();
    feed.change(2, null);
    topic.recreate();
    feed.snapshot().snapshot().snapshot();
    assertLiveAndEqual(sink.start());
  }

  @Test
  void rebuildsAWipedTargetWithNoRecordToPromptIt() {
    SinkDriver sink = liveSink();
    store.wipe(name);
    Await.untilAsserted(() -> assertThat(store.rows(name)).isEqualTo(feed.expected()));

    sink.catchUp().stop();
    topic.dropHistory();
    store.wipe(name);
    feed.change(1, "alone");
    assertThat(sink.start().catchUp().state(0).phase()).isEqualTo(Phase.BUILDING);
    assertThat(store.rows(name)).isEmpty();
    feed.snapshot();
    assertLiveAndEqual(sink);
  }

  @Test
  void aResetReplicaIsRebuiltInPlace() {
    SinkDriver sink = liveSink().alterOffset(null);
    feed.change(1, null);
    topic.dropHistory();
    feed.snapshot();
    assertLiveAndEqual(sink.start());
  }

  @Test
  void aTargetThatHadRowsIsRefusedKeptOrReplaced() {
    store.writeByHand(name, 99, "theirs");
    feed.snapshot();
    SinkDriver sink = store.sink(topic).start();
    assertThat(sink.awaitFailure()).hasMessageContaining("target.existing");
    assertThat(store.rows(name)).containsOnlyKeys("99");

    feed.newGeneration().snapshot();
    sink.set("target.existing", "Keep").start().catchUp();
    assertThat(store.rows(name)).hasSize(21).containsKey("99");

    sink.stop();
    feed.newGeneration().snapshot();
    assertLiveAndEqual(sink.set("target.existing", "replace").start());
  }

  @Test
  void aSharedTargetIsNeverSwept() {
    SinkDriver sink = liveSink();
    Topic second = new Topic(name + "-second", 1);
    new DatasetFeed(second, name).snapshot().change(99, "theirs");
    store.sink(second).set("target.existing", "keep").start().catchUp();
    feed.newGeneration().snapshot();
    sink.catchUp();
    assertThat(store.rows(name)).hasSize(21).containsKey("99");
  }

  @Test
  void verifyReportsDriftAndRepairMendsIt() {
    SinkDriver sink = liveSink().set("snapshot.mode", "verify").start();
    feed.table().put(2, "ahead");
    feed.begin().republish().change(2, "ahead").change(3, null).end();
    assertThat(sink.catchUp().state(0).drift()).isZero();

    store.writeByHand(name, 1, "by hand");
    feed.table().remove(4);
    feed.table().put(40, "missing");
    feed.snapshot();
    assertThat(sink.catchUp().state(0).drift()).isEqualTo(3);
    assertThat(store.rows(name).get("1")).containsEntry("a", "by hand");

    sink.set("snapshot.mode", "repair").start();
    feed.snapshot();
    assertLiveAndEqual(sink);
    feed.snapshot();
    assertThat(sink.catchUp().state(0).drift()).isZero();
  }

  @Test
  void aTasksPartitionsShareOneScanOfTheTarget() {
    partitions(8);
    IntStream.range(0, 300).forEach(id -> feed.table().put(id, "first"));
    feed.snapshot();
    SinkDriver sink = store.sink(topic);
    AtomicInteger scans = sink.countCalls("scan");
    assertLiveAndEqual(sink.start());
    assertThat(scans.getAndSet(0)).as("a build").isLessThanOrEqualTo(1);

    // Each partition is now read to its end before the next, so changes come before the scan.
    sink.stop();
    feed.table().keySet().removeIf(id -> id % 3 == 0);
    feed.newGeneration().snapshot();
    IntStream.range(290, 400).forEach(id -> feed.change(id, "after the end"));
    assertLiveAndEqual(sink.start());
    assertThat(scans.getAndSet(0)).as("a new generation").isOne();

    sink.stop();
    IntStream.range(200, 400).forEach(id -> feed.change(id, null));
    feed.heartbeat();
    topic.dropHistory();
    feed.snapshot();
    assertLiveAndEqual(sink.start());
    assertThat(scans.getAndSet(0)).as("lost history").isOne();

    sink.set("snapshot.mode", "repair").stop();
    feed.table().keySet().removeIf(id -> id == 1 || id == 2);
    feed.snapshot().change(500, "after the end");
    assertLiveAndEqual(sink.start());
    assertThat(scans.get()).as("a verification").isOne();
    assertThat(sink.states()).extracting(PartitionState::phase).containsOnly(Phase.LIVE);
    assertThat(sink.states().stream().mapToLong(PartitionState::drift).sum()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSweepRunsOnceALivePartitionHasPassedOverTheSnapshot(boolean underAnEarlierClaim) {
    partitions(2);
    SinkDriver sink = liveSink();
    sink.stop();
    // Partition 1 gets the snapshot's end last, so no timestamp shows that the other has passed it.
    feed.table().keySet().stream()
        .filter(id -> feed.partitionOf(id) == 1)
        .toList()
        .forEach(id -> feed.change(id, null));
    topic.dropHistory();
    feed.snapshot();
    if (underAnEarlierClaim) {
      sink.assign(0).start().catchUp().stop();
    }

    assertLiveAndEqual(sink.assign(0, 1).start());
    assertThat(sink.states()).extracting(PartitionState::phase).containsOnly(Phase.LIVE);
  }

  @Test
  void manyIdlePartitionsShareOneReportAndASilentOneStillShows() {
    partitions(20);
    SinkDriver sink = live(store.sink(topic));
    feed.heartbeat();
    sink.catchUp();
    long savedOffset = sink.state(1).position().offset();

    feed.heartbeat();
    sink.catchUp();
    long silentFromMs = System.currentTimeMillis();
    Await.until("the next millisecond", () -> System.currentTimeMillis() > silentFromMs);
    for (int round = 0; round < 4; round++) {
      IntStream.range(1, 20).forEach(feed::heartbeat);
      sink.catchUp();
    }
    Await.untilAsserted(() -> assertThat(sink.state(1).savedAtMs()).isGreaterThan(silentFromMs));
    assertThat(sink.state(1).position().offset()).isEqualTo(savedOffset);
    assertThat(sink.state(0).savedAtMs()).isLessThanOrEqualTo(silentFromMs);
    assertThat(sink.state(0).idleReport()).isNull();

    IntStream.range(0, 60).forEach(id -> feed.change(id, "after the heartbeats"));
    assertLiveAndEqual(sink.start());
    assertThat(sink.states()).extracting(PartitionState::phase).containsOnly(Phase.LIVE);
  }

  @ParameterizedTest
  @CsvSource({"2, 3", "3, 2", "1, 3", "3, 1"})
  void aPartitionThatIsBehindUndoesNothingAfterThePartitionCountHasChanged(int from, int to) {
    partitions(3);
    feed.repartition(from).snapshot();
    int last = from - 1;
    SinkDriver behind = store.sink(topic).assign(last).start().catchUp();
    SinkDriver ahead = store.sink(topic).assign((last + 1) % 3, (last + 2) % 3).start().catchUp();

    behind.stop();
    IntStream.rangeClosed(1, 40).forEach(id -> feed.change(id, "old"));
    feed.table().keySet().removeIf(id -> id > 30);
    feed.newGeneration().snapshot().change(31, "old");
    feed.table().keySet().removeIf(id -> id % 2 == 1);
    feed.table().replaceAll((id, old) -> "new");
    IntStream.range(50, 70).forEach(id -> feed.table().put(id, "new"));
    feed.repartition(to).snapshot();
    ahead.catchUp();
    behind.start().catchUp();

    assertThat(store.rows(name)).isEqualTo(feed.expected());
    IntStream.range(0, to)
        .forEach(each -> assertThat(ahead.state(each).phase()).isEqualTo(Phase.LIVE));
  }

  @Test
  void partitionsOnTwoTasksConvergeThroughRandomTrouble() {
    partitions(3);
    Random random = new Random(11);
    feed.snapshot();
    SinkDriver one = store.sink(topic).assign(0, 2).start();
    SinkDriver other = store.sink(topic).assign(1).start();
    for (int round = 0; round < 12; round++) {
      for (int n = 0; n < 30; n++) {
        feed.change(random.nextInt(40), random.nextInt(3) == 0 ? null : "v" + round + "." + n);
      }
      switch (round % 4) {
        case 0 -> topic.dropHistory();
        case 1 -> one.start();
        case 2 -> feed.table().remove(random.nextInt(40));
        default -> feed.newEpoch();
      }
      if (round % 4 == 2) {
        feed.newGeneration();
      }
      feed.begin().change(random.nextInt(40), null).republish().change(1, "r" + round).end();
      if (random.nextBoolean()) {
        other.catchUp();
        assertLiveAndEqual(one);
      }
    }
    other.catchUp();
    assertLiveAndEqual(one);
  }
}
