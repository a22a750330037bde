package io.distributary.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulationTest {
  private static final int SCHEDULES = Integer.getInteger("simulation.schedules", 10_000);
  private static final long FIRST_SEED = Long.getLong("simulation.from", 0);
  private static final Long ONE_SEED = Long.getLong("simulation.seed");

  @Test
  void everyScheduleKeepsThePromises() {
    if (ONE_SEED != null) {
      new Schedule(ONE_SEED, Safeguard.NONE, System.out::println).run();
    } else {
      assertThat(violations(Safeguard.NONE).limit(20).map(Failure::toString).toList()).isEmpty();
    }
  }

  @Test
  void aReleaseThatIgnoresTheEpochLosesChanges() {
    assertThat(violations(Safeguard.RELEASE_EPOCH).map(Failure::kind).findFirst())
        .contains(Violation.Kind.NOT_CONVERGED);
  }

  @Test
  void aSweepThatIgnoresItsPermitRemovesAnotherWritersRows() {
    assertThat(violations(Safeguard.SWEEP_PERMIT).map(Failure::kind).findFirst())
        .contains(Violation.Kind.FOREIGN_ROW_REMOVED);
  }

  @Test
  void aCutThatIsReadOutsideItsViewTearsTheCopy() {
    assertThat(violations(Safeguard.READ_VIEW).map(Failure::kind).findFirst())
        .contains(Violation.Kind.CONSISTENT_BUT_TORN);
  }

  @Test
  void aSeedDecidesItsWholeSchedule() {
    LongStream.range(0, 100).forEach(seed -> assertThat(eventsOf(seed)).isEqualTo(eventsOf(seed)));
  }

  private record Failure(long seed, Violation.Kind kind, String message) {}

  private static Stream<Failure> violations(Safeguard ignored) {
    return LongStream.range(FIRST_SEED, FIRST_SEED + SCHEDULES)
        .mapToObj(seed -> failureOf(seed, ignored))
        .filter(Objects::nonNull);
  }

  private static Failure failureOf(long seed, Safeguard ignored) {
    try {
      new Schedule(seed, ignored, Models.NO_TRACE).run();
      return null;
    } catch (Violation e) {
      return new Failure(seed, e.kind, e.getMessage());
    }
  }

  /** Without the saved documents, whose tokens are random and decide nothing. */
  private static List<String> eventsOf(long seed) {
    List<String> events = new ArrayList<>();
    new Schedule(seed, Safeguard.NONE, events::add).run();
    return events.stream().filter(event -> !event.startsWith("saves ")).toList();
  }
}
