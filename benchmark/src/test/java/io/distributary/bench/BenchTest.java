package io.distributary.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.distributary.bench.OrderWorkload.ChangeMix;
import io.distributary.bench.TimedRuns.RunSample;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.bench.endtoend.EndToEndCase;
import io.distributary.bench.endtoend.EndToEndOptions;
import io.distributary.bench.endtoend.EndToEndRow;
import io.distributary.harness.Project;
import io.distributary.harness.Stack;
import io.distributary.sandbox.ExternalCommand;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class BenchTest {
  @Test
  void churnIsAFifthInsertsAndATenthDeletes() {
    OrderWorkload churn = OrderWorkload.of(ChangeMix.CHURN, 100_000, 1);
    assertThat(
            IntStream.of(churn.finalRevisions()).filter(its -> its != OrderWorkload.ABSENT).count())
        .isCloseTo(10_000, withinPercentage(10));
  }

  @Test
  void theFinalCheckFindsAWrongAndAMissingRow() {
    OrderWorkload load = OrderWorkload.of(ChangeMix.LOAD, 100, 1);
    MySqlBenchStore copy = new MySqlBenchStore(Stack.shared().mysql(), "bench_check");
    copy.reset(load);
    copy.loadDirectly(load, OrderWorkload.FIRST_ID, load.count() + 1);
    copy.check(load);
    copy.execute("UPDATE orders SET price = price + 0.01 WHERE id = 7");
    assertThatThrownBy(() -> copy.check(load)).hasMessageContaining("wrong row");
    copy.execute("DELETE FROM orders WHERE id = 7");
    assertThatThrownBy(() -> copy.check(load)).hasMessageContaining("101 rows, not 102");
  }

  @Test
  void timesAreComparedAsSpeedsAndCpuAsACost() {
    assertThat(row(Unit.ELAPSED_SECONDS, 4))
        .contains("| case | other | 6.00 s (5.00 s to 9.00 s) | 12.00 s | 3.00 |")
        .contains("| ≥ 4.0, missed | 0.75 |");
    assertThat(row(Unit.CPU_SECONDS, 0.5)).contains("| 0.33 | ≤ 0.5 | 1.50 |");
  }

  private static String row(Unit unit, double target) {
    TimedRuns ours = new TimedRuns("case", unit, List.of(RunSample.of(2)));
    TimedRuns other =
        new TimedRuns("other", unit, DoubleStream.of(9, 5, 6).mapToObj(RunSample::of).toList());
    return BenchReport.endToEndTable(
        List.of(new EndToEndRow("case", other, 12, new BenchResult(ours, other, target))));
  }

  @Test
  void oursAndNativeReplicationMakeAFirstCopy() {
    assertThat(small(EndToEndCase.FIRST_COPY, "--contenders=OURS,NATIVE"))
        .containsPattern("e2e-first-copy . ours . [0-9.]+ s")
        .containsPattern("e2e-first-copy . native .* s . [0-9.]+ .");
  }

  @Test
  void nativeReplicationRunsAloneOnABacklogAndAtASteadyRate() {
    assertThat(small(EndToEndCase.BACKLOG, "--contenders=NATIVE"))
        .contains("| e2e-backlog | native |")
        .doesNotContain("ours");
    assertThat(small(EndToEndCase.STEADY, "--contenders=NATIVE", "--steady-seconds=1", "--rate=50"))
        .contains("| e2e-steady, CPU added on the primary | native |")
        .containsPattern("e2e-steady, p99 . native . [0-9]+ ms");
  }

  private static String small(EndToEndCase endToEnd, String... options) {
    return BenchReport.endToEndTable(
        endToEnd.run(
            Stack.shared(),
            CommandLine.populateCommand(
                new BenchOptions(), "--records=400", "--runs=1", "--warm-ups=0"),
            CommandLine.populateCommand(new EndToEndOptions(), options)));
  }

  @Test
  @Tag("long")
  void everyCaseRunsAndFindsItsContentsRight() {
    String output =
        new ExternalCommand(Project.ROOT.resolve("distributary"), "bench")
            .add("--records=10000", "--runs=1", "--warm-ups=0")
            .add("--steady-seconds=2", "--idle-seconds=6", "--idle-tables=20", "--many-tables=20")
            .run();
    assertThat(BenchCases.all().keySet()).allMatch(name -> output.contains("| " + name + " |"));
    assertThat(EndToEndCase.values()).allMatch(each -> output.contains("| " + each.title()));
    assertThat(output)
        .contains("| e2e-backlog | the chain, Debezium's sink |")
        .contains("| e2e-steady, p99 | Debezium to Kafka |");
  }
}
