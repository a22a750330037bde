package io.distributary.faults;

import io.distributary.sandbox.Await;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds failed tasks in the workers' logs. Their status would not do: Connect starts a failed task
 * again when it moves to another worker, which in this suite it soon does.
 */
record FailedTasks(WorkerLogs logs) {
  // Connect also reports a start as failed if a pause overtook it. The connector then still runs.
  private static final Pattern FAILURE =
      Pattern.compile(
          "Task threw an uncaught and unrecoverable exception|Failed to start task"
              + "|Failed to start connector(?![^\\[]*has pre-empted this one)"
              + "|Error while starting connector");
  private static final int LINES_SHOWN = 25;

  void requireNone() {
    requireNoneIn(logs.read());
  }

  static void requireNoneIn(String log) {
    Matcher failure = FAILURE.matcher(log);
    if (failure.find()) {
      String rest = log.substring(log.lastIndexOf('\n', failure.start()) + 1);
      throw new Await.Hopeless(
          "A task failed: " + rest.lines().limit(LINES_SHOWN).collect(Collectors.joining("\n")));
    }
  }
}
