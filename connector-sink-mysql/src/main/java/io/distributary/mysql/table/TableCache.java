package io.distributary.mysql.table;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Descriptions of the target tables, which their owners may alter at any time. */
public final class TableCache {
  // Triggers and other tables' foreign keys do not show in a table's own definition.
  private static final Duration LONGEST_TRUST = Duration.ofSeconds(10);

  private record Known(Table table, long describedNanos) {
    boolean isRecent(TimeSource time) {
      return time.elapsedNs() - describedNanos < LONGEST_TRUST.toNanos();
    }
  }

  private final Map<TableName, Known> known = new HashMap<>();
  private final TableDependencies dependencies = new TableDependencies();
  private boolean statementsMayBeStale;

  public void forgetExcept(Set<TableName> inUse) {
    statementsMayBeStale |= known.keySet().retainAll(inUse);
  }

  /** A description that may be some seconds old. Empty if the table is missing. */
  public Optional<Table> recent(ReplicaConnection connection, TableName name) throws SQLException {
    Known entry = known.get(name);
    return entry != null && entry.isRecent(connection.time())
        ? Optional.of(entry.table())
        : current(connection, name);
  }

  /** Checks the description against the server's, in one round trip if it still holds. */
  public Optional<Table> current(ReplicaConnection connection, TableName name) throws SQLException {
    String definition;
    try {
      definition = TableCatalog.definition(connection.jdbc(), name);
    } catch (SQLException e) {
      if (!SqlFailure.isMissingTable(e)) {
        throw e;
      }
      if (known.remove(name) != null) {
        connection.statements().forget();
      }
      return Optional.empty();
    }
    Known entry = known.get(name);
    // A table that was forgotten may have changed since its statements were prepared.
    if (entry == null ? statementsMayBeStale : !entry.table().definition().equals(definition)) {
      connection.statements().forget();
      statementsMayBeStale = false;
    } else if (entry != null && entry.isRecent(connection.time())) {
      return Optional.of(entry.table());
    }
    Optional<TableDescription> description = TableCatalog.describe(connection.jdbc(), name);
    if (description.isEmpty()) {
      return Optional.empty();
    }
    Table table =
        new Table(
            description.get(),
            definition,
            !description.get().triggers().isEmpty() || dependencies.hidesTriggers(connection, name),
            dependencies.isReferenced(connection, name));
    known.put(name, new Known(table, connection.time().elapsedNs()));
    return Optional.of(table);
  }
}
