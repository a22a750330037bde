package io.distributary.mysql.write;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.SqlFailure;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.SessionMode;
import io.distributary.mysql.table.Table;
import io.distributary.protocol.Action;
import io.distributary.protocol.Row;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A source can hold what a strict session refuses, such as an ENUM's error value, or a row for
 * which a generated column divides by zero. So a dataset's refused puts get a second try in a lax
 * session, which counts only if the rows then read back exactly as they were given.
 */
final class LaxRetry {
  /** Applies steps, or nothing of them and says why. */
  interface Attempt {
    Optional<SqlFailure> of(List<WriteStep> steps) throws SQLException;
  }

  private final ReplicaConnection connection;
  private final Map<Target, Table> tables;

  LaxRetry(ReplicaConnection connection, Map<Target, Table> tables) {
    this.connection = connection;
    this.tables = tables;
  }

  /** Empty if the steps are applied now; else nothing of them is. */
  Optional<SqlFailure> overcome(List<WriteStep> steps, SqlFailure refusal, Attempt attempt)
      throws SQLException {
    Write first = steps.get(0).write();
    Table table = Objects.requireNonNull(tables.get(first.target()));
    if (Evictions.isClash(refusal) || !mayRetry(first, table)) {
      return Optional.of(refusal);
    }
    connection.execute("SAVEPOINT lax");
    connection.use(table.checksOnlyJson() ? SessionMode.UNCHECKED : SessionMode.LAX);
    Optional<SqlFailure> again = attempt.of(steps);
    connection.use(SessionMode.DATASET);
    if (again.isEmpty()
        && RowComparison.differing(connection, table, lastOfEachRow(steps)).isEmpty()) {
      return Optional.empty();
    }
    connection.execute("ROLLBACK TO SAVEPOINT lax");
    return Optional.of(again.filter(Evictions::isClash).orElse(refusal));
  }

  /** A generated column that the source lacks is the user's, and must not be cut to fit. */
  private static boolean mayRetry(Write write, Table table) {
    return write.dataset() != null
        && write.action() == Action.PUT
        && table.staging().isEmpty()
        && table.description().columns().stream()
            .filter(Column::generated)
            .allMatch(
                column ->
                    ((Row) write.entity())
                        .names().stream().anyMatch(column.name()::equalsIgnoreCase));
  }

  private static List<Write> lastOfEachRow(List<WriteStep> steps) {
    Map<String, Write> last = new LinkedHashMap<>();
    steps.forEach(step -> last.put(String.valueOf(step.write().id()), step.write()));
    return List.copyOf(last.values());
  }
}
