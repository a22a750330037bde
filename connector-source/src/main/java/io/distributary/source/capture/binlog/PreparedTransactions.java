package io.distributary.source.capture.binlog;

import io.distributary.source.capture.binlog.Subscriptions.Subscription;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An XA transaction's rows are logged when it is prepared, but visible only after a later XA
 * COMMIT. Their keys are kept until then, up to a limit.
 */
final class PreparedTransactions {
  private static final int MOST_VALUES = 50_000;
  private static final Pattern STATEMENT =
      Pattern.compile("XA (END|COMMIT|ROLLBACK) (.*?)( ONE PHASE)?");

  private final Map<String, List<Dirty>> prepared = new HashMap<>();
  private final List<Dirty> current = new ArrayList<>();
  private int kept;
  private String ended = "";

  private record Dirty(Subscription subscription, List<String> values) {}

  /** Notes a value of the transaction being read, which may turn out to be XA. */
  void note(Subscription subscription, List<String> values) {
    if (!isFull()) {
      current.add(new Dirty(subscription, values));
    }
  }

  void endOfTransaction() {
    current.clear();
  }

  /** Reports the values that a statement commits. Returns false if it commits unknown ones. */
  boolean follow(String sql, MappedTable.Listener listener) {
    Matcher xa = STATEMENT.matcher(sql);
    if (!xa.matches()) {
      return true;
    }
    List<Dirty> earlier = prepared.remove(xa.group(2));
    kept -= earlier == null ? 0 : earlier.size() + 1;
    if (xa.group(1).equals("END")) {
      if (!isFull()) {
        prepared.put(xa.group(2), List.copyOf(current));
        kept += current.size() + 1;
      }
      current.clear();
      ended = xa.group(2);
    } else if (xa.group(1).equals("COMMIT")) {
      if (earlier == null) {
        return false;
      }
      earlier.forEach(dirty -> listener.dirty(dirty.subscription(), dirty.values()));
    }
    return true;
  }

  /** The transaction that ended last was committed in one phase, so no XA COMMIT follows. */
  void committedAtOnce() {
    List<Dirty> values = prepared.remove(ended);
    kept -= values == null ? 0 : values.size() + 1;
  }

  private boolean isFull() {
    return kept + current.size() >= MOST_VALUES;
  }
}
