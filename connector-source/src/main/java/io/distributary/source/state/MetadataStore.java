package io.distributary.source.state;

import java.util.List;
import java.util.Map;

/** The metadata table, as one connector sees it. */
public interface MetadataStore {
  /** A request is served once the snapshot's id, or the generation, has reached it. */
  record Requests(long epoch, long snapshot, long repair) {}

  /** Takes the datasets over under new epochs, and returns their rows by dataset. */
  Map<String, MetadataRow> claim(List<String> datasets);

  /**
   * Saves the state of each row whose epoch is still the current one.
   *
   * @throws FencedException if some row's is not
   */
  void save(List<MetadataRow> rows);

  /** By dataset. */
  Map<String, Requests> requests();

  /** The id of the latest request of {@code distributary wait}, or 0. */
  long latestWait();

  /** The server's time, from which ids come, so that they rise even if the table is dropped. */
  long clock();

  /** This connector's rows, in the order of their datasets. */
  List<MetadataRow> rows();

  /**
   * The rows of other connectors that read the same server, as far as this release can read them.
   */
  List<MetadataRow> otherConnectorsRows();
}
