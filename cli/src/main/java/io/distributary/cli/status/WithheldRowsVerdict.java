package io.distributary.cli.status;

import io.distributary.source.state.WithheldRows;
import java.util.List;

/** What the rows that a source cannot publish mean for their dataset, and for its copies. */
final class WithheldRowsVerdict {
  private WithheldRowsVerdict() {}

  static List<StatusReport.WithheldRow> named(WithheldRows rows) {
    return rows.named().entrySet().stream()
        .map(row -> new StatusReport.WithheldRow(row.getKey(), row.getValue().reason()))
        .toList();
  }

  static HealthVerdict ofDataset(String phase, WithheldRows rows) {
    return new HealthVerdict(
        phase,
        Health.FAILING,
        "Rows that cannot be published: %s%s. Correct or delete each, or list its column in columns.exclude; or raise the limit and run `distributary snapshot`"
            .formatted(rows.unnamed() > 0 ? "up to " : "", rows.count()));
  }

  static StatusReport.ReplicaLine judgeCopy(StatusReport.ReplicaLine copy, long withheld) {
    return withheld == 0 || copy.verdict().health() != Health.OK
        ? copy
        : copy.with(
            HealthVerdict.behind(
                copy.verdict().phase(),
                "Rows that the source withholds, which are missing or old here: " + withheld),
            copy.delayMs());
  }
}
