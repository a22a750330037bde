package io.distributary.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.status.KafkaLogs.Range;
import io.distributary.sandbox.Io;
import io.distributary.sink.admin.SinkState;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Phase;
import io.distributary.sink.state.Position;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DisplacedRows;
import io.distributary.source.state.DatasetState.Snapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicReplicaTest {
  private static final long NOW = 10_000_000;
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @TempDir Path folder;
  private final List<SinkState.KeyClash> clashes = new ArrayList<>();
  private final List<SinkState.Displacement> displacements = new ArrayList<>();

  @Test
  void aDatasetIsNotLiveWhileOneOfItsPartitionsHasHadNothing() {
    PartitionState live = state(Phase.LIVE, 5, 2);
    assertThat(
            line(
                    null,
                    partition(0, live, 5),
                    partition(1, PartitionState.startingAt(Position.from(0)), 0))
                .verdict())
        .extracting(HealthVerdict::phase, HealthVerdict::health)
        .containsExactly("building", Health.BEHIND);
  }

  @Test
  void aDatasetIsNotLiveWhileOneOfItsPartitionsHasNoStateAndKafkaIsNotAsked() {
    ReplicaPartition first = new ReplicaPartition(0, state(Phase.LIVE, 5, 2), null, null);
    assertThat(line(null, first).verdict())
        .extracting(HealthVerdict::phase, HealthVerdict::health)
        .containsExactly("building", Health.BEHIND);
  }

  @Test
  void aProducersTopicMayHaveIdlePartitionsAndATrailingMarker() {
    PartitionState idle =
        with(
            state(Phase.LIVE, 5, 0),
            Map.of("harmlessSkip", 1, "savedAtMs", 1, "delayMs", 3_600_000));
    StatusReport.ReplicaLine line =
        line(
            null,
            partition(0, idle, 6),
            partition(1, PartitionState.startingAt(Position.from(0)), 0));
    assertThat(line.verdict().health()).isEqualTo(Health.OK);
    assertThat(line.lag()).isZero();
    assertThat(line.delayMs()).isZero();
  }

  @Test
  void theOldestWaitingRecordSetsTheDelay() {
    StatusReport.ReplicaLine line =
        line(null, partition(0, state(Phase.LIVE, 5, 0), 9).waitingSince(NOW - 90_000));
    assertThat(line.lag()).isEqualTo(4);
    assertThat(line.delayMs()).isEqualTo(90_000);
    assertThat(line.verdict().health()).isEqualTo(Health.BEHIND);
  }

  @Test
  void aDatasetWithoutHeartbeatsIsBehindThoughNothingWaits() {
    PartitionState silent = with(state(Phase.LIVE, 5, 1), Map.of("savedAtMs", NOW - 180_000));
    StatusReport.ReplicaLine line = line(null, partition(0, silent, 5));
    assertThat(line.verdict().health()).isEqualTo(Health.BEHIND);
    assertThat(line.verdict().note()).contains("heartbeat", "3 min");
  }

  @Test
  void aCopyThatIsKnownToDifferIsNotHealthyAndNamesTheRemedy() {
    PartitionState live = state(Phase.LIVE, 5, 1);
    assertVerdict(with(live, Map.of("unmendedOffset", 3)), Health.BEHIND, "snapshot --repair");
    assertVerdict(with(live, Map.of("unswept", 3)), Health.BEHIND, "Drop the target");
    clashes.add(new SinkState.KeyClash("life", "a.users", "b.users", 100, NOW - 1000));
    assertVerdict(live, Health.BEHIND, "a.users and b.users");
    clashes.set(0, new SinkState.KeyClash("life", "a.users", "b.users", 100, NOW - 20_000));
    assertVerdict(live, Health.FAILING, "target.format");
  }

  @Test
  void aDisplacedRowFailsTheCopyOnceItsOwnChangeCannotBeOnTheWay() {
    PartitionState live = state(Phase.LIVE, 5, 1);
    displacements.add(new SinkState.Displacement("t", "db.t", new DisplacedRows(3, NOW - 1000)));
    assertVerdict(live, Health.BEHIND, "db.t lacks 3 of the source's rows");
    displacements.set(
        0, new SinkState.Displacement("t", "db.t", new DisplacedRows(3, NOW - 20_000)));
    assertVerdict(live, Health.FAILING, "snapshot --repair");
    assertVerdict(state(Phase.REPAIRING, 5, 1), Health.BEHIND, "snapshot");
    assertThat(line(null, partition(0, live, 9).waitingSince(NOW - 30_000)).verdict().health())
        .isEqualTo(Health.BEHIND);
  }

  private void assertVerdict(PartitionState state, Health health, String note) {
    HealthVerdict verdict = line(null, partition(0, state, 5)).verdict();
    assertThat(verdict.health()).isEqualTo(health);
    assertThat(verdict.note()).contains(note);
  }

  @Test
  void driftIsShown() {
    PartitionState drifted = with(state(Phase.LIVE, 5, 1), Map.of("drift", 2));
    assertThat(line(null, partition(0, drifted, 5)).verdict())
        .isEqualTo(
            new HealthVerdict(
                "live", Health.BEHIND, "Rows that differed from the last snapshot: 2."));
  }

  @Test
  void progressNeverPassesTheSourcesNorReachesOneBeforeLive() {
    Random random = new Random(7);
    for (int round = 0; round < 200; round++) {
      long begin = random.nextInt(1000);
      long rows = random.nextInt(1000);
      Snapshot snapshot =
          new Snapshot(
              1, List.of(begin), random.nextInt(1500), 1, List.of(), rows, random.nextInt(2));
      PartitionState building =
          with(
              state(Phase.BUILDING, begin + random.nextInt(1100), 1),
              Map.of("snapshot", new PartitionState.Snapshot(1, 1, null)));
      assertThat(line(snapshot, partition(0, building, begin + rows)).progress())
          .isBetween(0.0, Math.min(0.99, snapshot.fraction()));
    }
  }

  private static PartitionState state(Phase phase, long offset, int datasetPartitions) {
    PartitionState state =
        with(
            PartitionState.startingAt(Position.from(offset)),
            Map.of("phase", phase, "savedAtMs", NOW));
    return datasetPartitions == 0
        ? state
        : with(state, Map.of("dataset", new Dataset("d", datasetPartitions, "")));
  }

  private static PartitionState with(PartitionState state, Map<String, Object> fields) {
    ObjectMapper json = new ObjectMapper();
    ObjectNode changed = json.valueToTree(state);
    changed.setAll(json.<ObjectNode>valueToTree(fields));
    return json.convertValue(changed, PartitionState.class);
  }

  private static ReplicaPartition partition(int number, PartitionState state, long end) {
    return new ReplicaPartition(number, state, new Range(0, end), null);
  }

  private StatusReport.ReplicaLine line(Snapshot snapshot, ReplicaPartition... partitions) {
    Path file = Io.write(folder.resolve("sink"), "name=cache\nconnector.class=RedisSink");
    InstalledConnector sink =
        new Installation(List.of(file.toString()), null, List.of(), MINUTE).all().get(0);
    return new TopicReplica(sink, "t", List.of(partitions), clashes, displacements, NOW)
        .line(snapshot, MINUTE);
  }
}
