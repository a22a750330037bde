package io.distributary.source.capture.binlog;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of MySQL's GTIDs. */
final class GtidSet {
  /** For each source, the last number of each range by its first. */
  private final Map<String, NavigableMap<Long, Long>> ranges = new HashMap<>();

  /** From the server's spelling, such as {@code uuid:1-5:7:tag:1-2,uuid:1}. */
  GtidSet(String text) {
    for (String entry : text.split(",", -1)) {
      String[] parts = entry.strip().split(":", -1);
      String source = parts[0];
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          String[] ends = parts[i].split("-", -1);
          ranges
              .computeIfAbsent(source, any -> new TreeMap<>())
              .put(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
        } else {
          source = parts[0] + ":" + parts[i];
        }
      }
    }
  }

  boolean contains(Gtid gtid) {
    NavigableMap<Long, Long> ofSource = ranges.get(gtid.source());
    Map.Entry<Long, Long> range = ofSource == null ? null : ofSource.floorEntry(gtid.number());
    return range != null && gtid.number() <= range.getValue();
  }
}
