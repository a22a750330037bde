package io.distributary.mysql.schema;

import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.table.TableCache;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.StaleStateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out {@code schema} messages by their columns and key alone: it only adds and widens. */
public final class TableSchemas {
  private final TableCache tables;
  private final TableIdentities identities;

  public TableSchemas(TableCache tables, TableIdentities identities) {
    this.tables = tables;
    this.identities = identities;
  }

  /** Throws BadRecordException if the schema cannot be used. */
  public void define(
      ReplicaConnection connection,
      TableName name,
      Entity.TableSchema schema,
      @Nullable Dataset dataset)
      throws SQLException {
    WantedTable wantedTable = new WantedTable(schema, connection.server());
    Optional<Alterations> needed = alterations(connection, name, wantedTable, dataset);
    if (needed.isPresent()
        && needed.get().hasKey()
        && needed.get().clauses(false, false).isEmpty()) {
      return;
    }
    DdlLock.holding(
        connection,
        name,
        locked -> {
          try {
            change(connection, name, wantedTable, dataset);
          } catch (SQLException e) {
            if (!TableDdl.blamesDefinition(e)) {
              throw e;
            }
            throw TableDdl.refusal(name, e);
          }
        });
  }

  private void change(
      ReplicaConnection connection,
      TableName name,
      WantedTable wantedTable,
      @Nullable Dataset dataset)
      throws SQLException {
    if (tables.current(connection, name).isEmpty()) {
      identities.requireUnknown(name);
      create(connection, name, wantedTable, Alterations.mark(dataset));
    }
    Alterations needed = ofExisting(connection, name, wantedTable, dataset);
    if (!needed.hasKey()) {
      changeKey(connection, name, needed, wantedTable, dataset);
      needed = ofExisting(connection, name, wantedTable, dataset);
    }
    boolean offRow = false;
    boolean setAside = false;
    while (true) {
      try {
        TableDdl.alter(connection, name, needed.clauses(offRow, setAside), false);
        return;
      } catch (SQLException e) {
        if (!offRow && TableDdl.isTooWide(e)) {
          offRow = true;
        } else if (!setAside && needed.mayReshape() && TableDdl.blamesDefinition(e)) {
          setAside = true;
        } else {
          throw e;
        }
      }
    }
  }

  private void changeKey(
      ReplicaConnection connection,
      TableName name,
      Alterations needed,
      WantedTable wantedTable,
      @Nullable Dataset dataset)
      throws SQLException {
    if (!needed.mayReshape()) {
      throw otherKey(name, wantedTable.key());
    }
    try {
      TableDdl.alter(connection, name, needed.keyChange(), false);
    } catch (SQLException e) {
      if (!TableDdl.blamesDefinition(e)) {
        throw e;
      }
      TableDdl.moveAside(connection, name, identities);
      create(connection, name, wantedTable, Alterations.mark(dataset));
    }
  }

  static BadRecordException otherKey(TableName name, List<String> key) {
    return new BadRecordException(
        "the primary key of %s differs, in its columns or their types, from the schema's (%s);"
                .formatted(name, String.join(", ", key))
            + " alter the table by hand");
  }

  static void create(
      ReplicaConnection connection, TableName name, WantedTable wantedTable, String mark)
      throws SQLException {
    try {
      TableDdl.create(connection, name, wantedTable.body(false), mark, false);
    } catch (SQLException e) {
      if (!TableDdl.isTooWide(e)) {
        throw e;
      }
      TableDdl.create(connection, name, wantedTable.body(true), mark, false);
    }
  }

  private Alterations ofExisting(
      ReplicaConnection connection,
      TableName name,
      WantedTable wantedTable,
      @Nullable Dataset dataset)
      throws SQLException {
    return alterations(connection, name, wantedTable, dataset)
        .orElseThrow(() -> new StaleStateException(name + " has been dropped"));
  }

  private Optional<Alterations> alterations(
      ReplicaConnection connection,
      TableName name,
      WantedTable wantedTable,
      @Nullable Dataset dataset)
      throws SQLException {
    Optional<Table> table = tables.current(connection, name);
    table.ifPresent(found -> found.requireHolds(StoreKind.MYSQL));
    return table.map(found -> new Alterations(found, wantedTable, dataset));
  }
}
