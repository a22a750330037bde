package io.distributary.source.capture.table;

import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.state.MetadataRow;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One connector's rows in the change table, and the triggers that write them. */
public interface ChangeTable {
  /**
   * A change.
   *
   * @param watch names the watched columns; empty for the dataset's own key
   * @param key should be a JSON object of those columns
   */
  @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
  record ChangeRow(long id, String dataset, String watch, byte[] key, long changedMs) {}

  /** The token differs after anything that may have changed rows without a trigger firing. */
  record Inspection(String token, boolean lacksTriggers) {}

  /** Does nothing if the table is there. */
  void create();

  /** The committed rows with the lowest ids, in order. */
  List<ChangeRow> oldest(Set<String> datasets, int limit);

  /** The highest committed id of any connector, or 0. */
  long lastId();

  /**
   * Deletes each row if its dataset's permit still has the current epoch, in the same transaction.
   *
   * @param permits one for each dataset that the rows belong to
   */
  void delete(List<Long> ids, List<MetadataRow> permits);

  /**
   * By dataset. It lacks those that DDL hides for now; their next token tells of all since the
   * last.
   */
  Map<String, Inspection> inspect(Map<String, DatasetLayout> layouts);
}
