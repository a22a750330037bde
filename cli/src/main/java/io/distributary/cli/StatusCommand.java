package io.distributary.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.cli.installation.UsageException;
import io.distributary.cli.page.StatusPage;
import io.distributary.cli.status.ReportTable;
import io.distributary.cli.status.StatusCollector;
import io.distributary.cli.status.StatusReport;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Shows each dataset and replica with its phase, lag and progress.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:All is complete and up to date.",
      "1:Something is building, repairing, paused or late.",
      "2:An argument or a file cannot be used.",
      "3:A task has failed, or a server cannot be reached or read."
    })
final class StatusCommand extends InstallationCommand {
  @Option(names = "--json", description = "Print JSON instead of a table.")
  boolean json;

  @Option(
      names = "--max-delay",
      paramLabel = "SECONDS",
      description = "The delay past which something is late (default ${DEFAULT-VALUE}).")
  int maxDelay = 60;

  @Option(
      names = "--filter",
      paramLabel = "TEXT",
      description = "Only the lines whose connector or topic has this text.")
  String filter = "";

  @Option(names = "--problems", description = "Only the lines that are not ok.")
  boolean problemsOnly;

  @Option(names = "--serve", description = "Serve a read-only page on loopback, until Ctrl-C.")
  boolean serve;

  @Option(names = "--port", description = "The page's port; 0 for any (default ${DEFAULT-VALUE}).")
  int port = 8770;

  @Option(
      names = "--interval",
      paramLabel = "SECONDS",
      description = "The page's pause between two looks (default ${DEFAULT-VALUE}).")
  int interval = 2;

  @Override
  public Integer call() throws InterruptedException {
    if (serve && json) {
      throw new UsageException("Give --json or --serve, not both");
    }
    StatusCollector inspector =
        new StatusCollector(installation(), seconds("--max-delay", maxDelay));
    StatusReport report = look(inspector);
    if (serve) {
      serve(inspector, report);
    }
    out()
        .print(
            json
                ? new ObjectMapper().valueToTree(report).toPrettyString() + "\n"
                : ReportTable.of(report));
    return ExitCode.of(report.health());
  }

  private void serve(StatusCollector inspector, StatusReport first) throws InterruptedException {
    Duration pause = seconds("--interval", interval);
    try (StatusPage page = listen()) {
      page.show(first);
      out().println("The status is at " + page.url());
      while (true) {
        Thread.sleep(pause.toMillis());
        try {
          page.show(look(inspector));
        } catch (UsageException e) {
          // Such as a connector that was asked for by name and has been deleted since.
          page.show(StatusReport.of(e));
        }
      }
    }
  }

  private StatusReport look(StatusCollector inspector) {
    StatusReport whole = inspector.inspect();
    if (whole.problems().isEmpty()
        && !filter.isBlank()
        && whole.filtered(filter, false).lines().findAny().isEmpty()) {
      throw new UsageException("No connector or topic has the text of --filter");
    }
    return whole.filtered(filter, problemsOnly);
  }

  private StatusPage listen() {
    try {
      return new StatusPage(port);
    } catch (IOException | IllegalArgumentException e) {
      throw new UsageException(
          "Cannot listen on port " + port + " (" + e.getMessage() + "); give another --port");
    }
  }
}
