package io.distributary.source.capture.binlog;

import java.util.Map;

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

  /** A dataset that joined later is told of all that is read from then on. */
  BinlogPosition since(String dataset) {
    return since.getOrDefault(dataset, start);
  }
}
