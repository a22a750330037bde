package io.distributary.redis.scan;

import io.distributary.redis.client.Replies;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** Where each of several walks with SCAN or SSCAN stands. A walk is over a node or a set. */
final class ScanCursors<T> {
  /** Keeps Redis busy for about a millisecond. */
  static final int STEP = 1_000;

  static final int SETS_AT_ONCE = 64;

  private static final String START = "0";

  record Cursor<T>(T source, String position) {}

  private final Deque<Cursor<T>> open = new ArrayDeque<>();

  ScanCursors(Collection<T> sources) {
    sources.forEach(source -> open.add(new Cursor<>(source, START)));
  }

  boolean areDone() {
    return open.isEmpty();
  }

  /**
   * Takes out up to this many walks. Each goes on only if its reply is given to {@link #advance}.
   */
  List<Cursor<T>> take(int most) {
    List<Cursor<T>> taken = new ArrayList<>();
    while (taken.size() < most && !open.isEmpty()) {
      taken.add(open.removeFirst());
    }
    return taken;
  }

  /** Queues the walk's next step, if it has one, and returns the names in the reply. */
  List<Object> advance(Cursor<T> cursor, Object reply) {
    List<Object> page = Replies.list(reply);
    String next = Replies.text(page.get(0));
    if (!next.equals(START)) {
      open.addFirst(new Cursor<>(cursor.source(), next));
    }
    return Replies.list(page.get(1));
  }
}
