package io.distributary.source.capture.binlog;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compares bounds that were noted on another server with this server's binlog. Equal GTIDs do not
 * prove equal transactions: a reset, a restore or a crash lets a server draw the same numbers
 * again. So a bound's witness must be here with its time, and none of its GTIDs may be younger than
 * it is.
 */
final class GtidHistory {
  private static final long MOST_BYTES_FOR_A_WITNESS = 32L * 1024 * 1024;

  private final BinlogFiles files;
  private final BinlogBound present;

  private final Map<String, GtidScan.FileHead> heads = new HashMap<>();
  private final Map<BinlogBound, Optional<BinlogPosition>> results = new HashMap<>();

  GtidHistory(BinlogFiles files, BinlogBound present) {
    this.files = files;
    this.present = present;
  }

  /** When the file was made. */
  long created(String file) {
    return headOf(file).created();
  }

  /**
   * Where the first transaction starts that the bound lacks, or else the binlog's end. Null unless
   * this server has all of the bound's transactions, and has all others in its binlog.
   */
  @Nullable BinlogPosition after(BinlogBound bound) {
    if (!results.containsKey(bound)) {
      compare(List.of(bound));
    }
    return Objects.requireNonNull(results.get(bound)).orElse(null);
  }

  /**
   * MariaDB's last transaction, if the newest file has one and is quickly read. MySQL needs none.
   */
  Optional<GtidStamp> recentWitness() {
    if (!files.server().mariaDb() || present.end().offset() > MOST_BYTES_FOR_A_WITNESS) {
      return Optional.empty();
    }
    try (GtidScan scan = new GtidScan(files, present.end().file())) {
      scan.head();
      while (scan.position().isBefore(present.end())) {
        scan.readEvent();
      }
      return Optional.ofNullable(scan.latestStamp());
    }
  }

  /** Prepares the answers of {@link #after} for all these, in one pass over the binlog. */
  void compare(Collection<BinlogBound> bounds) {
    List<BoundComparison> open = new ArrayList<>();
    String firstFile = present.end().file();
    for (BinlogBound bound : Set.copyOf(bounds)) {
      String file =
          results.putIfAbsent(bound, Optional.empty()) == null ? firstFileFor(bound) : null;
      if (file != null) {
        open.add(new BoundComparison(bound));
        firstFile = files.startOf(file).isBefore(files.startOf(firstFile)) ? file : firstFile;
      }
    }
    if (!open.isEmpty()) {
      scan(firstFile, List.copyOf(open));
      open.forEach(each -> results.put(each.bound, each.result()));
    }
  }

  /**
   * The newest file before which there is neither the witness nor anything that the bound lacks.
   */
  private @Nullable String firstFileFor(BinlogBound bound) {
    GtidSet logged = new GtidSet(bound.logged());
    GtidStamp witness = bound.witness();
    // Unrelated MariaDB servers often have the same id, so there GTIDs alone prove nothing.
    boolean recognisable = witness != null || !files.server().mariaDb();
    if (!recognisable
        || bound.logged().isEmpty()
        || !logged.containsAll(files.purged())
        || !new GtidSet(present.logged()).containsAll(bound.shown())) {
      return null;
    }
    List<String> newestFirst = new ArrayList<>(files.sizes().keySet());
    Collections.reverse(newestFirst);
    for (String file : newestFirst) {
      GtidSet earlier = headOf(file).earlier();
      if (logged.containsAll(earlier) && (witness == null || !earlier.contains(witness.gtid()))) {
        return file;
      }
    }
    return null;
  }

  private void scan(String file, List<BoundComparison> comparisons) {
    try (GtidScan scan = new GtidScan(files, file)) {
      GtidSet earlier = scan.head().earlier();
      List<BoundComparison> open = new ArrayList<>(comparisons);
      open.forEach(
          each ->
              each.awaited.removeIf(
                  last -> earlier.contains(last) || files.purged().contains(last)));
      GtidStamp stamp = null;
      while (!open.isEmpty() && scan.position().isBefore(present.end())) {
        GtidScan.Transaction begun = scan.readEvent();
        if (begun != null) {
          open.removeIf(BoundComparison::isSettled);
          open.forEach(each -> each.meet(begun));
        }
        GtidStamp latest = scan.latestStamp();
        if (latest != null && !latest.equals(stamp)) {
          stamp = latest;
          open.forEach(each -> each.meet(latest));
        }
      }
    }
  }

  private GtidScan.FileHead headOf(String file) {
    return heads.computeIfAbsent(
        file,
        any -> {
          try (GtidScan scan = new GtidScan(files, file)) {
            return scan.head();
          }
        });
  }

  /** One bound against the transactions of a scan. */
  private final class BoundComparison {
    private final BinlogBound bound;
    private final GtidSet logged;
    private final GtidSet shown;

    /**
     * On MariaDB a later number of a source does not prove an earlier one, so each last must be
     * met.
     */
    private final Set<Gtid> awaited;

    private @Nullable BinlogPosition firstUnknown;
    private boolean witnessed;
    private boolean differs;

    BoundComparison(BinlogBound bound) {
      this.bound = bound;
      this.logged = new GtidSet(bound.logged());
      this.shown = bound.shown();
      this.awaited = new HashSet<>(shown.lasts());
      this.witnessed = bound.witness() == null;
    }

    void meet(GtidScan.Transaction transaction) {
      Gtid gtid = transaction.gtid();
      awaited.remove(gtid);
      if (firstUnknown == null && (gtid == null || !logged.contains(gtid))) {
        firstUnknown = transaction.start();
      }
    }

    void meet(GtidStamp stamp) {
      GtidStamp witness = bound.witness();
      if (witness != null && witness.gtid().equals(stamp.gtid())) {
        witnessed = true;
        differs |= witness.second() != stamp.second();
      }
      differs |= stamp.second() > bound.second() && shown.contains(stamp.gtid());
    }

    boolean isSettled() {
      return differs || (firstUnknown != null && witnessed && awaited.isEmpty());
    }

    Optional<BinlogPosition> result() {
      return differs || !witnessed || !awaited.isEmpty()
          ? Optional.empty()
          : Optional.of(Objects.requireNonNullElse(firstUnknown, present.end()));
    }
  }
}
