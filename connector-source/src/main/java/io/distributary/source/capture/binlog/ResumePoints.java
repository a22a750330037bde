package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where each dataset resumes in the binlog.
 *
 * @param start the earliest of them
 * @param doubts by dataset, why its saved position is of no use. It resumes at the binlog's end
 */
record ResumePoints(
    BinlogPosition start, Map<String, BinlogPosition> since, Map<String, String> doubts) {
  static final String UNLOGGED_REPLICATION =
      "replication may have changed it without a trace in the binlog";

  /** {@code replication} is the present {@link BinlogCoverage#replication}. */
  static ResumePoints find(
      Connection connection,
      ServerInfo server,
      String replication,
      Map<String, @Nullable String> positions)
      throws SQLException {
    BinlogPosition end = BinlogStatus.of(connection).end(server.identity());
    List<String> files = BinlogStatus.files(connection);
    BinlogPosition earliest = end;
    Map<String, BinlogPosition> since = new HashMap<>();
    Map<String, String> doubts = new HashMap<>();
    for (String dataset : positions.keySet()) {
      BinlogPosition.Saved saved = BinlogPosition.parse(positions.get(dataset)).orElse(null);
      BinlogPosition from = end;
      if (saved == null) {
        doubts.put(dataset, "it has no position in the binlog");
      } else if (!saved.position().server().equals(server.identity())) {
        doubts.put(dataset, "the server is another than before");
      } else if (!files.contains(saved.position().file()) || end.isBefore(saved.position())) {
        doubts.put(dataset, "its position in the binlog was purged");
      } else if (saved.replication() != null && !saved.replication().equals(replication)) {
        doubts.put(dataset, UNLOGGED_REPLICATION);
      } else {
        from = saved.position();
        earliest = earliest.isBefore(from) ? earliest : from;
      }
      since.put(dataset, from);
    }
    return new ResumePoints(earliest, since, doubts);
  }

  BinlogPosition since(String dataset) {
    return Objects.requireNonNull(since.get(dataset));
  }
}
