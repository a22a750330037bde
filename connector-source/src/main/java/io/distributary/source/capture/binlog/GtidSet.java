package io.distributary.source.capture.binlog;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A set of GTIDs. MariaDB tells only the last number of each source, which stands for all up to it,
 * although other servers of the domain may have drawn some of those.
 */
final class GtidSet {
  private static final int MARIADB_COUNT_MASK = 0x0FFFFFFF;
  private static final int FORMAT_SHIFT = 56;
  private static final long TAGGED_COUNT_MASK = (1L << 48) - 1;

  /** For each source, the last number of each range by its first. No two ranges touch. */
  private final Map<String, NavigableMap<Long, Long>> ranges = new HashMap<>();

  /**
   * From MySQL's spelling, {@code uuid:1-5:7:tag:1-2,uuid:1}, or MariaDB's, {@code 0-1-5,0-2-9}.
   */
  GtidSet(String text) {
    for (String entry : text.split(",", -1)) {
      if (entry.contains(":")) {
        addOfMySql(entry.strip().split(":", -1));
      } else if (!entry.isBlank()) {
        int split = entry.lastIndexOf('-');
        add(
            entry.substring(0, split).strip(),
            0,
            Long.parseUnsignedLong(entry.substring(split + 1).strip()));
      }
    }
  }

  /** From the event with which MariaDB opens a file: all that was logged before it. */
  static GtidSet readList(EventBytes event) {
    GtidSet set = new GtidSet("");
    for (long left = event.littleEndian(4) & MARIADB_COUNT_MASK; left > 0; left--) {
      Gtid last =
          Gtid.ofMariaDb(event.littleEndian(4), event.littleEndian(4), event.littleEndian(8));
      set.add(last.source(), 0, last.number());
    }
    return set;
  }

  /**
   * From MySQL's event of that kind. If it has tags, a format byte stands on each side of the
   * count.
   */
  static GtidSet readPrevious(EventBytes event) {
    GtidSet set = new GtidSet("");
    long count = event.littleEndian(8);
    boolean tagged = count >>> FORMAT_SHIFT != 0;
    for (long left = tagged ? count >>> Byte.SIZE & TAGGED_COUNT_MASK : count; left > 0; left--) {
      String uuid = Gtid.uuid(event.copy(Gtid.UUID_BYTES));
      String tag = tagged ? event.text((int) event.variableLength()) : "";
      for (long ranges = event.littleEndian(8); ranges > 0; ranges--) {
        set.add(
            tag.isEmpty() ? uuid : uuid + ":" + tag,
            event.littleEndian(8),
            event.littleEndian(8) - 1);
      }
    }
    return set;
  }

  boolean contains(Gtid gtid) {
    return contains(gtid.source(), gtid.number(), gtid.number());
  }

  boolean containsAll(GtidSet other) {
    return other.ranges.entrySet().stream()
        .allMatch(
            source ->
                source.getValue().entrySet().stream()
                    .allMatch(
                        range -> contains(source.getKey(), range.getKey(), range.getValue())));
  }

  /** The last GTID of each source. */
  List<Gtid> lasts() {
    return ranges.entrySet().stream()
        .map(source -> new Gtid(source.getKey(), source.getValue().lastEntry().getValue()))
        .toList();
  }

  private void addOfMySql(String[] parts) {
    String source = parts[0];
    for (int i = 1; i < parts.length; i++) {
      if (Character.isDigit(parts[i].charAt(0))) {
        String[] ends = parts[i].split("-", -1);
        add(source, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
      } else {
        source = parts[0] + ":" + parts[i];
      }
    }
  }

  private void add(String source, long first, long last) {
    NavigableMap<Long, Long> ofSource = ranges.computeIfAbsent(source, any -> new TreeMap<>());
    Map.Entry<Long, Long> before = ofSource.floorEntry(first);
    long from = before != null && before.getValue() >= first - 1 ? before.getKey() : first;
    long to = last;
    for (Map.Entry<Long, Long> next = ofSource.ceilingEntry(from);
        next != null && next.getKey() - 1 <= to;
        next = ofSource.ceilingEntry(from)) {
      to = Math.max(to, next.getValue());
      ofSource.remove(next.getKey());
    }
    ofSource.put(from, to);
  }

  private boolean contains(String source, long first, long last) {
    NavigableMap<Long, Long> ofSource = ranges.get(source);
    Map.Entry<Long, Long> range = ofSource == null ? null : ofSource.floorEntry(first);
    return range != null && last <= range.getValue();
  }
}
