package io.distributary.source.dataset;

import io.distributary.source.connection.ReadRunner;
import io.distributary.source.state.GroupSizes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a dataset whose root table has no key, as {@link RowGroups}. */
public final class GroupReader implements ServerRows {
  private final String dataset;
  private final DatasetLayout layout;
  private final DatasetQueries queries;
  private final boolean inBackground;
  private final GroupScanner scanner;
  private final GroupChanges changes;
  private final GroupPages pages;

  /** {@code shard} is empty unless the layout is that of one shard. */
  public GroupReader(
      String dataset, DatasetLayout layout, String shard, ReadRunner runner, GroupSizes sizes) {
    RowScanner rows = new RowScanner(layout);
    this.dataset = dataset;
    this.layout = layout;
    this.queries = new DatasetQueries(dataset, layout, runner, rows);
    this.inBackground = false;
    this.scanner = new GroupScanner(layout, shard, rows);
    this.pages = new GroupPages(scanner, sizes);
    this.changes = new GroupChanges(layout, scanner, sizes, pages::noteChange);
  }

  private GroupReader(GroupReader other, ReadRunner background) {
    this.dataset = other.dataset;
    this.layout = other.layout;
    this.queries = new DatasetQueries(dataset, layout, background, new RowScanner(layout));
    this.inBackground = true;
    this.scanner = other.scanner;
    this.pages = other.pages;
    this.changes = other.changes;
  }

  @Override
  public GroupReader inBackground(ReadRunner background) {
    return new GroupReader(this, background);
  }

  @Override
  public DatasetLayout layout() {
    return layout;
  }

  @Override
  public void probe(Connection connection) throws SQLException {
    queries.probe(connection, scanner.selectList());
  }

  @Override
  public List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys) {
    return changes.readSome(queries, inBackground, dirty, mostKeys);
  }

  @Override
  public DatasetReader.Page page(List<String> after, int mostRows) {
    if (!pages.continues(after)) {
      pages.scan(queries, inBackground, after);
      changes.forget();
    }
    return pages.next(mostRows);
  }

  @Override
  public Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values) {
    return queries.lookUp(lookup, values);
  }

  @Override
  public long estimateRows() {
    return queries.estimateRows();
  }

  @Override
  public long scanMs() {
    return changes.scanMs();
  }
}
