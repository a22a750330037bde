package io.distributary.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Project;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Workspace;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DemoTest {
  @Test
  void showsTheThreeCopiesFollowingTheTables() {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (Scenario scenario = new Scenario()) {
      new Tour(scenario, new PrintStream(output, true, UTF_8)).run();

      Stack stack = scenario.stack();
      String directions = Demo.directions(scenario);
      assertThat(directions).contains(stack.worker().url(), stack.broker().address());
      for (String label : List.of("MySQL copy", "Redis")) {
        String typed = directions.replaceFirst("(?s).*\n  " + label + " +([^\n]*).*", "$1");
        assertThat(new ExternalCommand("bash", "-c", typed).run()).contains("River Run II");
      }
      assertThat(directions).contains(stack.elasticsearch().url() + "/" + scenario.name(Tour.VIEW));
    }
    assertTour(output.toString(UTF_8));
  }

  @Test
  @Tag("long")
  void runsFromAFreshCloneAndLeavesNothingBehind() throws Exception {
    Path folder = Workspace.newFolder("demo");
    Path output = folder.resolve("output");
    new ExternalCommand("git", "clone", Project.ROOT.toUri(), "clone").in(folder).run();
    Process demo =
        new ProcessBuilder(folder + "/clone/distributary", "demo", "--keep")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    List<ProcessHandle> servers;
    try {
      Await.until(
          "the demo to finish its tour",
          Duration.ofMinutes(15),
          () -> !demo.isAlive() || Files.readString(output).contains("worker's log"));
      servers = demo.descendants().toList();
    } finally {
      demo.destroy();
      demo.waitFor();
    }

    String text = Files.readString(output);
    assertTour(text);
    assertThat(servers).hasSizeGreaterThanOrEqualTo(5);
    Await.untilAsserted(() -> assertThat(servers).allMatch(s -> s.info().command().isEmpty()));
    Path workerLog = Path.of(text.replaceFirst("(?s).*worker's log", "").strip());
    assertThat(workerLog.getParent().getParent()).doesNotExist();
  }

  private static void assertTour(String output) {
    List<String> steps = List.of(output.split("\n== ", -1));
    assertThat(steps).as(output).hasSize(8);
    for (TargetStore store : TargetStore.values()) {
      assertThat(steps.get(1))
          .containsPattern(store.title() + " +id=1  title=River Run  cnt=2  avg_score=3.0");
      assertThat(steps.get(5))
          .containsPattern(store.title() + " +id=1  title=River Run II  cnt=1  avg_score=4.0");
    }
    assertThat(steps.get(1)).contains("最高");
    assertThat(steps.get(5)).doesNotContain("Delta Quest");
    assertThat(steps.get(6))
        .containsPattern("1\\. Bo +300  red\\s+2\\. Chen +210  blue\\s+3\\. Ada");
    assertThat(steps.get(7)).containsPattern("1\\. Ada +320  blue\\s+2\\. Bo ");
  }
}
