package io.distributary.source.capture.binlog;

import io.distributary.source.capture.Changes;
import io.distributary.source.dataset.DatasetLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether a server goes on from what a dataset has published, across a restart, a crash or a
 * failover. It must have the changes after the saved position in its binlog. It must also still
 * have every commit that a read has shown, and reads run ahead of the position.
 */
final class Continuity {
  private static final String OTHER_SERVER =
      "the server is another than before, and is not known to have all that was published";
  private static final String LOST_COMMITS =
      "the server has lost commits that may have been published";
  private static final String CRASH = "the server crashed, and may have lost commits";

  /** A forgotten XA transaction must not make every start read the binlog from long ago. */
  private static final long MOST_BYTES_FOR_PREPARES = 256L * 1024 * 1024;

  private final BinlogFiles files;
  private final BinlogBound present;
  private final String replication;
  private final GtidHistory history;

  /** The datasets that go on from their saved positions. */
  private final Map<String, Resumed> resumed = new HashMap<>();

  /** Those of them that a crash before this session cannot have harmed. */
  private final Set<String> crashSafe = new HashSet<>();

  private @Nullable GtidStamp witness;

  private record Resumed(SavedPosition saved, BinlogPosition from, boolean sameBinlog) {}

  /** {@code replication} is the present {@link BinlogCoverage#replication}. */
  Continuity(BinlogFiles files, BinlogBound present, String replication) {
    this.files = files;
    this.present = present;
    this.replication = replication;
    this.history = new GtidHistory(files, present);
  }

  ResumePoints resume(Map<String, @Nullable String> positions, Map<String, DatasetLayout> layouts) {
    Map<String, SavedPosition> saved = new HashMap<>();
    positions.forEach(
        (dataset, text) -> saved.compute(dataset, (name, none) -> SavedPosition.parse(text)));
    history.compare(
        saved.values().stream()
            .filter(each -> !isInThisBinlog(each))
            .flatMap(each -> Stream.ofNullable(each.passed()))
            .toList());
    BinlogPosition earliest = present.end();
    Map<String, BinlogPosition> since = new HashMap<>();
    Map<String, String> doubts = new HashMap<>();
    for (String dataset : positions.keySet()) {
      String doubt = resume(dataset, saved.get(dataset), layouts.get(dataset));
      if (doubt != null) {
        doubts.put(dataset, doubt);
      }
      Resumed own = resumed.get(dataset);
      since.put(dataset, own == null ? present.end() : own.from());
      BinlogPosition start = own == null ? earliest : startFor(own);
      earliest = earliest.isBefore(start) ? earliest : start;
    }
    witness = findWitness();
    return new ResumePoints(earliest, since, doubts);
  }

  /** See {@link Capture#findLosses}. */
  Map<String, String> findLosses(Map<String, Set<String>> readBounds) {
    List<BinlogBound> foreign = new ArrayList<>();
    readBounds.forEach(
        (dataset, texts) -> {
          Resumed own = resumed.get(dataset);
          texts.stream()
              .flatMap(text -> Stream.ofNullable(BinlogBound.parse(text)))
              .filter(bound -> own != null && !isOfThisBinlog(bound, own))
              .forEach(foreign::add);
        });
    history.compare(foreign);
    Map<String, String> losses = new HashMap<>();
    readBounds.forEach(
        (dataset, texts) ->
            texts.forEach(
                text ->
                    losses.compute(
                        dataset,
                        (name, found) ->
                            found != null ? found : loss(name, BinlogBound.parse(text)))));
    return losses;
  }

  /** The binlog has a file that a crash ended here. */
  void doubtAfterCrash(BinlogPosition crash, Changes changes) {
    resumed.forEach(
        (dataset, own) -> {
          if (!crashSafe.contains(dataset) && !crash.isBefore(own.from())) {
            changes.doubt(dataset, CRASH);
          }
        });
  }

  /** The bound to save with the dataset's position until capture has passed one of this session. */
  @Nullable BinlogBound inheritedBound(String dataset) {
    Resumed own = resumed.get(dataset);
    BinlogBound passed = own == null ? present.witnessedBy(witness) : own.saved().passed();
    return passed == null || own == null || crashSafe.contains(dataset)
        ? passed
        : passed.notDurable();
  }

  /** The youngest witness that is known to be of this server's history, or else a recent one. */
  @Nullable GtidStamp inheritedWitness() {
    return witness;
  }

  private @Nullable GtidStamp findWitness() {
    return resumed.values().stream()
        .flatMap(own -> Stream.ofNullable(own.saved().passed()))
        .flatMap(passed -> Stream.ofNullable(passed.witness()))
        .max(Comparator.comparingLong(GtidStamp::second))
        .or(history::recentWitness)
        .orElse(null);
  }

  /** Returns why the dataset cannot resume, or null. */
  private @Nullable String resume(
      String dataset, @Nullable SavedPosition saved, @Nullable DatasetLayout layout) {
    if (saved == null) {
      return "it has no position in the binlog";
    }
    BinlogBound passed = saved.passed();
    boolean sameBinlog = isInThisBinlog(saved);
    BinlogPosition from;
    if (sameBinlog) {
      from = saved.position().on(present.end().server());
      if (!files.reach(from)) {
        return "its position is no longer in the binlog";
      }
    } else {
      from = passed == null ? null : history.after(passed);
      if (from == null) {
        return OTHER_SERVER;
      }
    }
    if (saved.replication() != null
        && !saved.replication().equals(replication)
        && (sameBinlog || !replication.equals(BinlogCoverage.LOGGED))) {
      return ResumePoints.UNLOGGED_REPLICATION;
    }
    resumed.put(dataset, new Resumed(saved, from, sameBinlog));
    if (sameBinlog
        && passed != null
        && passed.durable()
        && present.durable()
        && layout != null
        && isInnoDb(layout)) {
      crashSafe.add(dataset);
    }
    return null;
  }

  /** {@code bound} is null if it is not known how far the reads had come. */
  private @Nullable String loss(String dataset, @Nullable BinlogBound bound) {
    Resumed own = resumed.get(dataset);
    if (own == null) {
      return null;
    }
    if (bound == null || !bound.durable()) {
      crashSafe.remove(dataset);
    }
    if (bound == null) {
      return own.sameBinlog() ? null : OTHER_SERVER;
    }
    if (!isOfThisBinlog(bound, own)) {
      return history.after(bound) == null ? OTHER_SERVER : null;
    }
    BinlogPosition end = bound.end();
    // A server that was put back to an earlier state makes files of the same names again.
    boolean holds =
        (own.sameBinlog() && !own.from().isBefore(end))
            || (files.reach(end) && history.created(end.file()) <= bound.second());
    return holds ? null : LOST_COMMITS;
  }

  private BinlogPosition startFor(Resumed own) {
    BinlogPosition prepared = own.saved().prepared().on(present.end().server());
    return own.sameBinlog()
            && files.reach(prepared)
            && files.bytesBetween(prepared, own.from()) <= MOST_BYTES_FOR_PREPARES
        ? prepared
        : own.from();
  }

  /** MariaDB has another identity under another host name or port, but its id and files stay. */
  private boolean isInThisBinlog(SavedPosition saved) {
    BinlogPosition position = saved.position();
    BinlogBound passed = saved.passed();
    return position.server().equals(present.end().server())
        || (files.server().mariaDb()
            && passed != null
            && passed.serverId() == present.serverId()
            && files.reach(position)
            && history.created(position.file()) == position.created());
  }

  private boolean isOfThisBinlog(BinlogBound bound, Resumed own) {
    String server = bound.end().server();
    return server.equals(present.end().server())
        || (own.sameBinlog() && server.equals(own.saved().position().server()));
  }

  /** The server's settings make no other engine durable. */
  private static boolean isInnoDb(DatasetLayout layout) {
    return layout.watches().stream()
        .allMatch(watch -> watch.table().engine().equalsIgnoreCase("InnoDB"));
  }
}
