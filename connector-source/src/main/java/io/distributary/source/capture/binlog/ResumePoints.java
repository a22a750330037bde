package io.distributary.source.capture.binlog;

import java.util.Map;
import java.util.Objects;

/**
 * Where each dataset resumes in the binlog.
 *
 * @param start where reading starts, which is after none of them
 * @param doubts by dataset, why its saved position is of no use. It resumes at the binlog's end
 */
record ResumePoints(
    BinlogPosition start, Map<String, BinlogPosition> since, Map<String, String> doubts) {
  static final String UNLOGGED_REPLICATION =
      "replication may have changed it without a trace in the binlog";

  BinlogPosition since(String dataset) {
    return Objects.requireNonNull(since.get(dataset));
  }
}
