package io.distributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FaultSuiteTest {
  @AutoClose private final FaultServers servers = new FaultServers();

  @Test
  void theCopiesSurviveOneFaultOfEachKind() {
    servers.start();
    SeedRun.SeedResult outcome =
        new SeedRun(servers, 1, System.out::println).run(FaultSuiteTest::oneOfEach);
    assertThat(outcome.failure()).isNull();
    assertThat(outcome.faults()).containsExactlyInAnyOrder(FaultKind.values());
    assertThat(outcome.rows()).isPositive();
  }

  @Test
  @Tag("long")
  void aSeedStartsAWorkerThatTheOneBeforeLeftDown() {
    servers.start();
    servers.worker(Component.WORKER_2).kill();
    SeedRun.SeedResult outcome =
        new SeedRun(servers, 1, System.out::println).run(random -> List.of());
    assertThat(outcome.failure()).isNull();
    assertThat(servers.worker(Component.WORKER_2).isRunning()).isTrue();
  }

  private static List<FaultKind> oneOfEach(Random random) {
    List<FaultKind> kinds = new ArrayList<>(List.of(FaultKind.values()));
    Collections.shuffle(kinds, random);
    // It leaves no standby for the other failover.
    kinds.sort(Comparator.comparing(kind -> kind == FaultKind.LOSSY_FAILOVER));
    return kinds;
  }
}
