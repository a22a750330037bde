package io.distributary.source.capture.binlog;

import io.distributary.jdbc.TableName;
import io.distributary.source.capture.binlog.Subscriptions.Subscription;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which table each id in a row event stands for. Every transaction repeats the maps of its tables,
 * so a map is decoded again only if its bytes or the subscriptions have changed.
 */
final class TableMaps {
  private static final int MOST_KEPT = 10_000;

  private final Supplier<Subscriptions> subscriptions;
  private final Map<Long, Mapping> byId = new HashMap<>();

  /** {@code rows} is null if nobody watches the table, or its map does not fit the watches. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared as a whole.
  record Mapping(
      byte[] description,
      Subscriptions decodedUnder,
      TableName table,
      boolean watched,
      @Nullable MappedTable rows) {}

  TableMaps(Supplier<Subscriptions> subscriptions) {
    this.subscriptions = subscriptions;
  }

  @Nullable Mapping get(long id) {
    return byId.get(id);
  }

  /** {@code description} is a table map event from the database's name on. */
  void put(long id, byte[] description) {
    Subscriptions current = subscriptions.get();
    Mapping known = byId.get(id);
    if (known != null
        && known.decodedUnder().equals(current)
        && Arrays.equals(known.description(), description)) {
      return;
    }
    EventBytes map = new EventBytes(description, 0, description.length);
    String db = map.terminatedText(map.nextByte());
    TableName table = new TableName(db, map.terminatedText(map.nextByte()));
    List<Subscription> watching = current.to(table);
    MappedTable rows;
    try {
      rows =
          watching.isEmpty()
              ? null
              : new MappedTable(map, watching, current.cascades().table(table));
    } catch (RuntimeException doesNotFit) {
      rows = null;
    }
    byId.put(id, new Mapping(description, current, table, !watching.isEmpty(), rows));
  }

  /** Only between transactions may maps be forgotten. */
  void endTransaction() {
    if (byId.size() > MOST_KEPT) {
      byId.clear();
    }
  }
}
