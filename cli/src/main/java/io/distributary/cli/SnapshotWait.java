package io.distributary.cli;

import io.distributary.base.UnavailableException;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.status.FigureFormat;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.state.DatasetState.Snapshot;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Draws the progress of requested snapshots, and gives up if the source cannot serve them. */
record SnapshotWait(
    Installation installation, List<RequestedSnapshot> requests, PrintWriter terminal) {
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** With config files alone, a long time without a save is the only sign of a stopped source. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

  record RequestedSnapshot(String connector, String dataset, long id) {}

  private record RequestProgress(double share, long rows) {}

  void untilPublished() throws InterruptedException {
    try (ProgressLine line = new ProgressLine(terminal)) {
      while (true) {
        List<RequestProgress> all = look();
        double share = all.stream().mapToDouble(RequestProgress::share).average().orElse(1);
        long rows = all.stream().mapToLong(RequestProgress::rows).sum();
        line.draw(share, FigureFormat.count(rows) + " rows");
        if (share == 1) {
          return;
        }
        Thread.sleep(PAUSE.toMillis());
      }
    }
  }

  private List<RequestProgress> look() {
    List<RequestProgress> all = new ArrayList<>();
    requests.stream()
        .collect(Collectors.groupingBy(RequestedSnapshot::connector))
        .forEach(
            (name, own) -> {
              InstalledConnector source = installation.running(name, SnapshotWait::giveUp);
              List<DatasetStatus> datasets = source.administer(SourceAdmin::status);
              own.forEach(request -> all.add(progress(request, datasets)));
            });
    return all;
  }

  private static RequestProgress progress(RequestedSnapshot request, List<DatasetStatus> datasets) {
    DatasetStatus dataset =
        datasets.stream()
            .filter(found -> found.name().equals(request.dataset()))
            .findFirst()
            .orElseThrow(() -> giveUp("The dataset " + request.dataset() + " is gone"));
    Snapshot snapshot = dataset.hasServed(request.id()) ? dataset.whole() : dataset.running();
    if (dataset.problem() != null) {
      throw giveUp(dataset.problem());
    }
    if (System.currentTimeMillis() - dataset.savedMs() > LONGEST_SILENCE.toMillis()) {
      throw giveUp(request.connector() + " has saved nothing for minutes");
    }
    return snapshot == null || snapshot.id() < request.id()
        ? new RequestProgress(0, 0)
        : new RequestProgress(snapshot.fraction(), snapshot.rows());
  }

  private static UnavailableException giveUp(String why) {
    return new UnavailableException(why + ". The request stands until the source can serve it");
  }
}
