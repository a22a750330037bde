package io.distributary.cli;

import io.distributary.cli.installation.ConnectorKind;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.installation.PlainText;
import io.distributary.cli.installation.UsageException;
import io.distributary.es.ReindexAdmin;
import io.distributary.sink.admin.TargetShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "reindex",
    description = "Has an Elasticsearch sink build an index anew, beside the one that serves.")
final class ReindexCommand extends InstallationCommand {
  @Option(
      names = "--index",
      paramLabel = "NAME",
      description = "An index, as it is searched. May be repeated, or left out if there is one.")
  List<String> names = new ArrayList<>();

  @Option(names = "--all", description = "Every index.")
  boolean all;

  @Option(
      names = "--wait",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description = "Show its progress until the new index serves (the default).")
  boolean wait;

  private record SinkIndex(InstalledConnector sink, TargetShape index) {}

  @Override
  public Integer call() throws InterruptedException {
    Installation installation = installation();
    List<SinkIndex> chosen = chosen(installation);
    // All are checked first, so that a refusal leaves no request behind.
    for (SinkIndex one : chosen) {
      Optional<String> obstacle = one.sink.reindex(admin -> admin.obstacle(one.index));
      if (obstacle.isPresent()) {
        throw new UsageException("Cannot rebuild " + one.index.name() + ": " + obstacle.get());
      }
    }
    List<ReindexWait.RequestedRebuild> requests = new ArrayList<>();
    for (SinkIndex one : chosen) {
      long id = one.sink.reindex(admin -> admin.request(one.index));
      requests.add(new ReindexWait.RequestedRebuild(one.sink.name(), one.index.name(), id));
      out()
          .println(
              PlainText.line("Asked " + one.sink.name() + " to rebuild " + one.index.name() + "."));
    }
    if (wait) {
      new ReindexWait(installation, requests, err()).untilSwapped();
      out().println("Rebuilt.");
    }
    return ExitCode.OK;
  }

  private List<SinkIndex> chosen(Installation installation) {
    List<SinkIndex> known = new ArrayList<>();
    for (InstalledConnector sink : installation.wanted()) {
      if (sink.kind() == ConnectorKind.ELASTICSEARCH) {
        sink.reindex(ReindexAdmin::indices).forEach(index -> known.add(new SinkIndex(sink, index)));
      }
    }
    if (known.isEmpty()) {
      throw new UsageException(
          "This command is for an Elasticsearch sink that has written an index");
    }
    Set<String> knownNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    known.forEach(one -> knownNames.add(one.index.name()));
    if (names.isEmpty() ? !all && known.size() > 1 : all || !knownNames.containsAll(names)) {
      throw new UsageException("Give either --all, or --index with one of " + knownNames);
    }
    return known.stream()
        .filter(
            one -> names.isEmpty() || names.stream().anyMatch(one.index.name()::equalsIgnoreCase))
        .toList();
  }
}
