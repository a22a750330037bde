package io.distributary.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Where a message's data goes: a table, a Redis database or an index, and perhaps one row of it.
 */
public sealed interface Location {
  /** The stores that a location can name. */
  enum StoreKind {
    MYSQL,
    REDIS,
    ES
  }

  StoreKind store();

  /** The canonical text of the row's key, the Redis key or the document's id; null for no row. */
  @Nullable String rowId();

  /** A table, and with a key one row. */
  record MySql(String db, String table, @Nullable Key key) implements Location {
    @Override
    public StoreKind store() {
      return StoreKind.MYSQL;
    }

    @Override
    public @Nullable String rowId() {
      return key == null ? null : key.text();
    }
  }

  /** A Redis database, and one key in all but schema and dataset messages. */
  record Redis(int db, @Nullable String key) implements Location {
    @Override
    public StoreKind store() {
      return StoreKind.REDIS;
    }

    @Override
    public @Nullable String rowId() {
      return key;
    }
  }

  /** An index, and with an id one document. */
  record Es(String index, @Nullable String id) implements Location {
    @Override
    public StoreKind store() {
      return StoreKind.ES;
    }

    @Override
    public @Nullable String rowId() {
      return id;
    }
  }
}
