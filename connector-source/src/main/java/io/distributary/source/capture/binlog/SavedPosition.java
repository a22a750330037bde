package io.distributary.source.capture.binlog;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's position as the metadata holds it. The first release saved only {@code position}.
 *
 * @param replication {@link BinlogCoverage#replication} at that time
 * @param passed a bound that capture had come past, by which to go on in another server's binlog
 */
record SavedPosition(
    BinlogPosition position, @Nullable String replication, @Nullable BinlogBound passed) {
  private static final Pattern TEXT =
      Pattern.compile("binlog (\\S+) (.+?) (\\d+) (\\d+)(?: replication=(\\S+))?(?: passed=(.+))?");

  /** Null for another kind of capture's position. */
  static @Nullable SavedPosition parse(@Nullable String text) {
    Matcher parts = TEXT.matcher(Objects.requireNonNullElse(text, ""));
    if (!parts.matches()) {
      return null;
    }
    return new SavedPosition(
        new BinlogPosition(
            parts.group(1),
            parts.group(2),
            Long.parseLong(parts.group(3)),
            Long.parseLong(parts.group(4))),
        parts.group(5),
        parts.group(6) == null ? null : BinlogBound.parse(parts.group(6)));
  }

  String text() {
    return "binlog "
        + position.server()
        + " "
        + position.file()
        + " "
        + position.offset()
        + " "
        + position.created()
        + (replication == null ? "" : " replication=" + replication)
        + (passed == null ? "" : " passed=" + passed.text());
  }
}
