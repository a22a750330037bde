package io.distributary.cli;

import io.distributary.base.UnavailableException;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.es.ReindexAdmin;
import io.distributary.sink.admin.TargetShape;
import io.distributary.sink.state.RebuildProgress;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Draws the progress of requested rebuilds, and gives up if a sink cannot finish them. */
record ReindexWait(
    Installation installation, List<RequestedRebuild> requests, PrintWriter terminal) {
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final double MOST_UNTIL_SWAPPED = 0.99;

  /** With config files alone, a long time without progress is the only sign of a stopped sink. */
  private static final Duration LONGEST_STANDSTILL = Duration.ofMinutes(30);

  record RequestedRebuild(String connector, String index, long id) {}

  void untilSwapped() throws InterruptedException {
    double last = -1;
    long movedAtMs = 0;
    try (ProgressLine line = new ProgressLine(terminal)) {
      while (true) {
        List<Double> all = look();
        double share = all.stream().mapToDouble(Double::doubleValue).average().orElse(1);
        long done = all.stream().filter(its -> its == 1).count();
        line.draw(share, done + " of " + all.size() + " swapped");
        if (done == all.size()) {
          return;
        }
        if (share != last) {
          last = share;
          movedAtMs = System.currentTimeMillis();
        } else if (System.currentTimeMillis() - movedAtMs > LONGEST_STANDSTILL.toMillis()) {
          throw giveUp("Nothing has moved for half an hour; `distributary status` may say why");
        }
        Thread.sleep(PAUSE.toMillis());
      }
    }
  }

  private List<Double> look() {
    List<Double> all = new ArrayList<>();
    requests.stream()
        .collect(Collectors.groupingBy(RequestedRebuild::connector))
        .forEach(
            (name, own) -> {
              InstalledConnector sink = installation.running(name, ReindexWait::giveUp);
              List<TargetShape> indices = sink.reindex(ReindexAdmin::indices);
              own.forEach(request -> all.add(progress(request, indices)));
            });
    return all;
  }

  private static double progress(RequestedRebuild request, List<TargetShape> indices) {
    TargetShape index =
        indices.stream()
            .filter(found -> found.name().equals(request.index()))
            .findFirst()
            .orElse(null);
    if (index != null && index.shapes().since() >= request.id()) {
      return 1;
    }
    RebuildProgress progress = index == null ? null : index.progress();
    if (progress == null) {
      throw new UnavailableException(
          "The rebuild of "
              + request.index()
              + " was given up: the index was deleted, or another writer has joined it");
    }
    if (progress.heldBack()) {
      throw giveUp(
          "The new index of "
              + request.index()
              + " lacks a row that it refused; the worker's log says why");
    }
    return Math.min(MOST_UNTIL_SWAPPED, progress.fraction());
  }

  private static UnavailableException giveUp(String why) {
    return new UnavailableException(why + ". The old index serves until the rebuild is finished");
  }
}
