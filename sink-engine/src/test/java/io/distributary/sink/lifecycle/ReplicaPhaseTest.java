package io.distributary.sink.lifecycle;

import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.APPLY;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.APPLY_PROVISIONALLY;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.COMPARE;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.COMPLETE_TARGET;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.SWEEP;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.TRACK_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Origin;
import io.distributary.sink.config.SinkConfig.SnapshotMode;
import io.distributary.sink.lifecycle.ReplicaPhase.AwaitingFirstSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.AwaitingRepair;
import io.distributary.sink.lifecycle.ReplicaPhase.AwaitingSweep;
import io.distributary.sink.lifecycle.ReplicaPhase.Live;
import io.distributary.sink.lifecycle.ReplicaPhase.Streaming;
import io.distributary.sink.lifecycle.ReplicaPhase.Verifying;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Phase;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Dataset;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplicaPhaseTest {
  private static final SourceLocation ORDERS =
      new SourceLocation(StoreKind.MYSQL, "shop", "orders");
  private static final Origin CHANGE = new Origin("orders", 1, 0, Origin.NONE, 0);
  private static final Origin OF_SNAPSHOT_7 = new Origin("orders", 1, 0, 7, Origin.NONE);

  @Test
  void eachPhaseAppliesOnlyWhatItCanUse() {
    ReplicaPhase building = begin(new AwaitingFirstSnapshot(1), 7);
    assertUses(new AwaitingFirstSnapshot(1), null, null);
    assertUses(building, APPLY, APPLY);
    assertUses(begin(building, 8), APPLY, null);
    assertUses(new Live(1), APPLY, null);
    assertUses(new Verifying(1, 7), APPLY, COMPARE);
    assertUses(new AwaitingRepair(1), APPLY_PROVISIONALLY, null);
  }

  @Test
  void aRestartGoesBackToTheBeginOnlyIfASweepIsToCome() {
    ReplicaPhase building = begin(new AwaitingFirstSnapshot(1), 7);
    assertThat(building.onClaim().effects())
        .containsExactly(new ReplicaEffect.ReadFrom(Position.from(100)));
    ReplicaPhase intoNothing = building.onTargetEmpty().next();
    assertThat(intoNothing.onClaim()).isEqualTo(Transition.to(intoNothing));
    assertThat(intoNothing.onSnapshotEnd(7)).isEqualTo(Transition.to(new Live(1), COMPLETE_TARGET));
  }

  @Test
  void aSnapshotThatANewGenerationOvertookIsSweptButLeavesTheReplicaRepairing() {
    ReplicaPhase overtaken = begin(new AwaitingRepair(1), 7).onHeartbeat(2).next();
    Transition ended = overtaken.onSnapshotEnd(7);
    assertThat(ended.effects()).containsExactly(COMPLETE_TARGET, SWEEP);
    assertThat(ended.next().onSwept(7)).isEqualTo(Transition.to(new AwaitingRepair(2)));
  }

  @Test
  void whileItsSweepWaitsAReplicaFollowsChangesAndIsNotLive() {
    ReplicaPhase repairing = begin(new AwaitingRepair(1), 7);
    ReplicaPhase waiting = begin(repairing.onSnapshotEnd(7).next(), 8);
    assertThat(waiting.onData(CHANGE, false).effects()).containsExactly(APPLY);
    assertThat(stored(waiting)).isEqualTo(repairing);
    assertThat(waiting.onSwept(6).next()).isEqualTo(waiting);
    assertThat(waiting.onSwept(7).next()).isEqualTo(new Live(1));
    assertThat(waiting.onGap().next().onSwept(7).next()).isEqualTo(new AwaitingRepair(1));
  }

  @Test
  void aRefilledTargetIsNotLiveUntilItHasCaughtUp() {
    ReplicaPhase refilling = new Streaming().onTargetWiped(ORDERS, 3).next();
    assertThat(refilling.onPlainRecord(1, true).next().storedAs()).isEqualTo(Phase.BUILDING);
    assertThat(refilling.onPlainRecord(2, true))
        .isEqualTo(Transition.to(new Streaming(), new ReplicaEffect.ApplyOnly(ORDERS)));
  }

  /** The model knows only what was damaged since, and which snapshot is unbroken so far. */
  @Test
  void underAnyEventsItIsLiveOnlyAfterAWholeSnapshotAndSweepsOnlyWhatItTracked() {
    Random random = new Random(3);
    int timesLive = 0;
    for (int run = 0; run < 2000; run++) {
      ReplicaPhase phase = new AwaitingFirstSnapshot(Position.UNKNOWN);
      long generation = 1;
      long snapshot = 0;
      boolean complete = false;
      boolean unbroken = false;
      boolean tracked = false;
      for (int step = 0; step < 30; step++) {
        Transition transition;
        switch (random.nextInt(10)) {
          case 0, 1, 2 -> {
            SnapshotMode mode = random.nextBoolean() ? SnapshotMode.SKIP : SnapshotMode.VERIFY;
            transition = phase.onSnapshotBegin(++snapshot, generation, step, mode);
            unbroken = true;
          }
          case 3, 4, 5 -> {
            transition = phase.onSnapshotEnd(snapshot);
            complete |= unbroken;
          }
          case 6 -> {
            transition = stored(phase).onClaim();
            tracked = false;
          }
          default -> {
            int damage = random.nextInt(3);
            transition =
                damage == 0
                    ? phase.onGap()
                    : damage == 1
                        ? phase.onHeartbeat(++generation)
                        : phase.onTargetWiped(ORDERS, step);
            complete = false;
            unbroken = false;
          }
        }
        tracked |= transition.effects().contains(TRACK_ROWS);
        assertThat(tracked || !transition.effects().contains(SWEEP)).isTrue();
        phase = transition.next();
        if (phase instanceof AwaitingSweep waiting && random.nextInt(4) > 0) {
          phase = phase.onSwept(waiting.snapshot().id()).next();
        }
        if (phase.storedAs() == Phase.LIVE) {
          assertThat(complete).as("run %d, step %d", run, step).isTrue();
          timesLive++;
        }
        if (!(phase instanceof AwaitingSweep)) {
          assertThat(stored(phase))
              .isEqualTo(phase instanceof Verifying ? new Live(generation) : phase);
        }
      }
    }
    assertThat(timesLive).isGreaterThan(2000);
  }

  private static ReplicaPhase stored(ReplicaPhase phase) {
    PartitionState empty = PartitionState.startingAt(Position.from(0));
    ReplicaState state = ReplicaState.of(empty).following(new Dataset("orders", 1, ""));
    return ReplicaState.of(state.in(phase).toStored(empty.position(), empty.counts())).phase();
  }

  private static ReplicaPhase begin(ReplicaPhase phase, long id) {
    return phase.onSnapshotBegin(id, 1, 100, SnapshotMode.SKIP).next();
  }

  private static void assertUses(ReplicaPhase phase, ReplicaEffect change, ReplicaEffect row) {
    assertThat(phase.onData(CHANGE, false).effects()).isEqualTo(Stream.ofNullable(change).toList());
    assertThat(phase.onData(OF_SNAPSHOT_7, false).effects())
        .isEqualTo(Stream.ofNullable(row).toList());
  }
}
