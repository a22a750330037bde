package io.distributary.source.capture.binlog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An XA transaction's changes are logged when it is prepared, but become visible only with a later
 * XA COMMIT. So they are kept until then, up to a limit. That holds also for a dataset whose saved
 * position lies after them, since the commit may not.
 */
final class PreparedTransactions {
  private static final int MOST_CHANGES = 50_000;

  private final Map<String, Prepared> byXid = new HashMap<>();
  private int keptChanges;
  private String lastXid = "";

  // The transaction that is being read. Only its end shows whether it is XA.
  private final List<LoggedChange> changes = new ArrayList<>();
  private Subscriptions subscriptions;

  /** {@code subscriptions} are those under which it was read. */
  record Prepared(List<LoggedChange> changes, Subscriptions subscriptions) {
    /** An empty one takes room too. */
    private int size() {
      return changes.size() + 1;
    }
  }

  PreparedTransactions(Subscriptions subscriptions) {
    this.subscriptions = subscriptions;
  }

  void beginTransaction(Subscriptions current) {
    changes.clear();
    subscriptions = current;
  }

  void note(LoggedChange change) {
    if (!isFull()) {
      changes.add(change);
    }
  }

  /** Keeps the transaction that is being read, if all of it fits. */
  void prepare(String xid) {
    boolean whole = !isFull();
    remove(xid);
    if (whole) {
      Prepared prepared = new Prepared(List.copyOf(changes), subscriptions);
      byXid.put(xid, prepared);
      keptChanges += prepared.size();
    }
    lastXid = xid;
  }

  /** Null if it did not fit, or was prepared before the position where reading began. */
  @Nullable Prepared remove(String xid) {
    Prepared prepared = byXid.remove(xid);
    keptChanges -= prepared == null ? 0 : prepared.size();
    return prepared;
  }

  /** For a commit in one phase, which no XA COMMIT follows. Returns the transaction's id. */
  String forgetLastPrepared() {
    remove(lastXid);
    return lastXid;
  }

  private boolean isFull() {
    return keptChanges + changes.size() >= MOST_CHANGES;
  }
}
