package io.distributary.source.dataset;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a dataset's present rows under one layout, for one thread at a time. Any read throws {@link
 * LayoutChangedException} if DDL has changed that, and {@link
 * io.distributary.source.connection.ReadDeferredException} if it must be tried again. A
 * ConnectException says that no row can be read. A read may also settle nothing, to take fewer rows
 * next time.
 */
public interface DatasetRows {
  DatasetLayout layout();

  /** Reads some of the first keys and removes them. A key that has no row gives a delete. */
  List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys);

  /** The rows after a key; the first page follows the empty key. */
  DatasetReader.Page page(List<String> after, int mostRows);

  /** The keys that watched values lead to; empty if they are too many. */
  Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values);

  /** The server's rough count. */
  long estimateRows();

  /** How long the next {@link #readSome} may scan a whole table, judging by the last that did. */
  default long scanMs() {
    return 0;
  }
}
