package io.distributary.source.publish;

import io.distributary.protocol.Origin;
import io.distributary.source.dataset.EncodedRow;
import io.distributary.source.kafka.TopicWriter;
import io.distributary.source.state.WithheldRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the rows that a dataset has read, and withholds those that cannot be published. The copies
 * are told that such a row exists, so that they keep what they have of it.
 */
final class RowSender {
  private static final Logger log = LoggerFactory.getLogger(RowSender.class);

  private final DatasetProgress progress;
  private final TopicWriter writer;

  RowSender(DatasetProgress progress, TopicWriter writer) {
    this.progress = progress;
    this.writer = writer;
  }

  /** Returns the bytes sent. */
  long sendChanges(List<EncodedRow> rows, long committedMs) {
    boolean hadNames = !progress.withheld().named().isEmpty();
    if (hadNames) {
      rows.stream()
          .filter(row -> row.fault() == null)
          .forEach(row -> progress.rowHealed(WithheldRows.nameOf(row.key())));
    }
    long bytes = writer.send(rows, Origin.NONE, committedMs, row -> withhold(row, false));
    if (hadNames && progress.running() == null) {
      recountIfNoneIsNamed();
    }
    return bytes;
  }

  /** Live copies pass over a snapshot, so a row that was withheld until now goes as a change. */
  void sendPage(List<EncodedRow> rows, long snapshot) {
    List<EncodedRow> flagged = rows;
    if (!progress.withheld().named().isEmpty()) {
      flagged = new ArrayList<>();
      for (EncodedRow row : rows) {
        String name = WithheldRows.nameOf(row.key());
        if (progress.withheld().named().containsKey(name)) {
          progress.rowHealed(name);
          writer.send(List.of(row), Origin.NONE, writer.lastTs(), still -> withhold(still, true));
        } else {
          flagged.add(row);
        }
      }
    }
    writer.send(flagged, snapshot, Origin.NONE, row -> withhold(row, true));
  }

  /** Only a snapshot can tell whether the rows that were merely counted are still withheld. */
  void recountIfNoneIsNamed() {
    if (progress.withheld().named().isEmpty() && progress.withheld().unnamed() > 0) {
      progress.doubt("more rows were withheld than it keeps the keys of");
    }
  }

  private void withhold(EncodedRow row, boolean byPage) {
    String reason = Objects.requireNonNull(row.fault());
    if (progress.withheld().count() == 0) {
      log.error(
          "Dataset {} withholds a row, while the others go on: {}. `distributary status` names such rows",
          progress.dataset(),
          reason);
    }
    progress.rowWithheld(WithheldRows.nameOf(row.key()), reason, byPage);
    // Before the first snapshot no copy sweeps.
    if (row.spelled() && progress.generation() > 0) {
      writer.announceWithheld(row.key(), progress.generation());
    }
  }
}
