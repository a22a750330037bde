package io.distributary.source.dataset;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The messages for one group, made as they are asked for: its puts, and then its deletes. */
final class GroupPublication {
  final ScannedGroups.Group group;
  private final ScannedGroups groups;
  private final long count;
  private final long last;
  private long number;
  private int row;

  /** The number of the last row that is like the one at {@link #row}. */
  private long rowEnd;

  /**
   * @param unchanged how many of the first rows the copies have already
   * @param most how many rows the copies may have
   */
  GroupPublication(ScannedGroups groups, ScannedGroups.Group group, long unchanged, long most) {
    this.groups = groups;
    this.group = group;
    this.count = group.count();
    this.last = Math.max(count, most);
    this.number = Math.min(unchanged, count);
    this.row = -1;
  }

  boolean isDone() {
    return number == last;
  }

  /** Adds messages until it is done or the portion is full. */
  void addTo(Portion portion, GroupScanner scanner) {
    while (!isDone() && !portion.isFull()) {
      String key = RowGroups.keyOf(group.id(), ++number);
      while (number <= count && number > rowEnd) {
        rowEnd += group.rows().get(++row).count();
      }
      portion.add(
          number <= count ? scanner.put(groups, group.rows().get(row), key) : scanner.delete(key));
    }
    if (count > 1) {
      portion.sizes.put(group.id(), count);
    }
  }

  /** The messages of one read, and the sizes of its groups that have duplicates. */
  static final class Portion {
    private static final int MOST_BYTES = 1024 * 1024;

    final List<EncodedRow> messages = new ArrayList<>();
    final Map<String, Long> sizes = new TreeMap<>();
    private final int mostMessages;
    private long bytes;

    Portion(int mostMessages) {
      this.mostMessages = mostMessages;
    }

    boolean isFull() {
      return messages.size() >= mostMessages || bytes >= MOST_BYTES;
    }

    private void add(EncodedRow message) {
      messages.add(message);
      bytes += message.message().length;
    }
  }
}
