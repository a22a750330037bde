package io.distributary.source.capture.binlog;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where XA transactions were prepared and where they ended. A session that starts between the two
 * must read from the first, or it could not name the keys of the commit. Two threads share it.
 */
final class OpenPrepares {
  /** In the binlog's order. */
  private final Set<PrepareSpan> spans = new LinkedHashSet<>();

  private final Map<String, PrepareSpan> unended = new HashMap<>();

  private static final class PrepareSpan {
    final BinlogPosition prepared;
    @Nullable BinlogPosition ended;

    PrepareSpan(BinlogPosition prepared) {
      this.prepared = prepared;
    }
  }

  /** Here and in {@link #ended}, the position is the start of the transaction that says so. */
  synchronized void prepared(String xid, BinlogPosition start) {
    PrepareSpan span = new PrepareSpan(start);
    spans.add(span);
    unended.put(xid, span);
  }

  synchronized void ended(String xid, BinlogPosition start) {
    PrepareSpan span = unended.remove(xid);
    if (span != null) {
      span.ended = start;
    }
  }

  /** The oldest prepare that is open at this position, or else the position. It never goes back. */
  synchronized BinlogPosition oldestAt(BinlogPosition position) {
    spans.removeIf(span -> span.ended != null && span.ended.isBefore(position));
    return spans.stream()
        .map(span -> span.prepared)
        .findFirst()
        .filter(oldest -> oldest.isBefore(position))
        .orElse(position);
  }
}
