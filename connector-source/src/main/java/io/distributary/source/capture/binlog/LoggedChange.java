package io.distributary.source.capture.binlog;

import io.distributary.source.capture.Changes;
import io.distributary.source.capture.cascade.RowChange;
import java.util.List;

/** Something that an event means for a task. */
sealed interface LoggedChange {
  long SMALL_BYTES = 64;

  /** Roughly the memory that it takes. */
  default long bytes() {
    return SMALL_BYTES;
  }

  /** A watch's values in a changed row. */
  record WatchedValues(Subscriptions.Subscription subscription, List<String> values)
      implements LoggedChange {
    @Override
    public long bytes() {
      return Changes.bytesOf(values);
    }
  }

  /** A change of a row that may start a cascade, or be reached by one. */
  record LinkedRow(RowChange change) implements LoggedChange {
    @Override
    public long bytes() {
      return SMALL_BYTES + change.bytes();
    }
  }

  /** DDL has kept the rows of a table that the dataset watches. */
  record AlteredTable(String dataset) implements LoggedChange {}

  /** Rows of the dataset may have changed whose keys are not known. */
  record UnnamedRows(String dataset, String reason) implements LoggedChange {}
}
