package io.distributary.cli;

import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.installation.PlainText;
import io.distributary.cli.installation.Secrets;
import io.distributary.cli.status.CatchUp;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "wait",
    description =
        "Returns once the sinks hold all that their sources had committed when it was called.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:The copies have caught up.",
      "1:They have not within --max-wait.",
      "2:An argument or a file cannot be used.",
      "3:A source's server cannot be reached, or a sink has failed."
    })
final class WaitCommand extends InstallationCommand {
  private static final long SHORTEST_PAUSE_MS = 50;
  private static final long LONGEST_PAUSE_MS = 1_000;
  private static final int MOST_TOPICS_NAMED = 5;

  @Option(
      names = "--max-wait",
      paramLabel = "SECONDS",
      description = "When to give up (default ${DEFAULT-VALUE}).")
  int maxWait = 60;

  @Override
  public Integer call() throws InterruptedException {
    long limitMs = seconds("--max-wait", maxWait).toMillis();
    long startMs = TimeSource.SYSTEM.elapsedMs();
    Installation installation = installation();
    try (CatchUp catchUp = new CatchUp(installation)) {
      while (true) {
        String lacking = lackingIn(catchUp, installation);
        long waitedMs = TimeSource.SYSTEM.elapsedMs() - startMs;
        if (lacking.isEmpty()) {
          return ExitCode.OK;
        }
        if (waitedMs >= limitMs) {
          err()
              .println(
                  PlainText.line(
                      Secrets.hide(
                          "distributary: after %d s, %s. `distributary status` says why"
                              .formatted(maxWait, lacking))));
          return ExitCode.BEHIND;
        }
        Thread.sleep(Math.min(LONGEST_PAUSE_MS, SHORTEST_PAUSE_MS + waitedMs / 10));
      }
    }
  }

  /** Empty once all have caught up. A store's outage is waited out, and a failed task is not. */
  private static String lackingIn(CatchUp catchUp, Installation installation) {
    try {
      Map<String, List<String>> outstanding = catchUp.outstanding();
      if (outstanding.isEmpty()) {
        return "";
      }
      for (InstalledConnector sink : installation.wanted()) {
        if (outstanding.containsKey(sink.name()) && sink.run().hasFailed()) {
          throw new ConnectException(sink.name() + " has failed: " + sink.run().cause());
        }
      }
      return outstanding.entrySet().stream()
          .map(sink -> sink.getKey() + " is behind on " + abridged(sink.getValue()))
          .collect(Collectors.joining("; "));
    } catch (UnavailableException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private static String abridged(List<String> topics) {
    int more = topics.size() - MOST_TOPICS_NAMED;
    return more > 0
        ? String.join(", ", topics.subList(0, MOST_TOPICS_NAMED)) + " and " + more + " more"
        : String.join(", ", topics);
  }
}
