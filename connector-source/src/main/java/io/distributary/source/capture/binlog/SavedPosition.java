package io.distributary.source.capture.binlog;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's position as the metadata holds it. The first release saved only {@code position}.
 *
 * @param replication {@link BinlogCoverage#replication} at that time
 * @param prepared an earlier point, after which lie all XA transactions that were still prepared
 * @param passed a bound that capture had come past, by which to go on in another server's binlog
 */
record SavedPosition(
    BinlogPosition position,
    @Nullable String replication,
    BinlogPosition prepared,
    @Nullable BinlogBound passed) {
  private static final String POINT = "(.+?) (\\d+) (\\d+)";
  private static final Pattern TEXT =
      Pattern.compile(
          "binlog (\\S+) "
              + POINT
              + "(?: replication=(\\S+))?(?: prepared="
              + POINT
              + ")?(?: passed=(.+))?");

  /** Null for another kind of capture's position. */
  static @Nullable SavedPosition parse(@Nullable String text) {
    Matcher parts = TEXT.matcher(Objects.requireNonNullElse(text, ""));
    if (!parts.matches()) {
      return null;
    }
    return new SavedPosition(
        point(parts, 2),
        parts.group(5),
        point(parts, parts.group(6) == null ? 2 : 6),
        parts.group(9) == null ? null : BinlogBound.parse(parts.group(9)));
  }

  String text() {
    return "binlog "
        + position.server()
        + " "
        + textOf(position)
        + (replication == null ? "" : " replication=" + replication)
        + (prepared.isBefore(position) ? " prepared=" + textOf(prepared) : "")
        + (passed == null ? "" : " passed=" + passed.text());
  }

  private static BinlogPosition point(Matcher parts, int firstGroup) {
    return new BinlogPosition(
        parts.group(1),
        parts.group(firstGroup),
        Long.parseLong(parts.group(firstGroup + 1)),
        Long.parseLong(parts.group(firstGroup + 2)));
  }

  private static String textOf(BinlogPosition point) {
    return point.file() + " " + point.offset() + " " + point.created();
  }
}
