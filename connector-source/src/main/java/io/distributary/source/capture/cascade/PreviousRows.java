package io.distributary.source.capture.cascade;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.protocol.BadRecordException;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.connection.ViewConnection;
import io.distributary.source.dataset.KeyCells;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows in the previous view, such as those that referred to given parents. From its first
 * query on the view holds metadata locks, so all of them together get little time.
 */
final class PreviousRows {
  private static final int MOST_ROWS = 100_000;
  private static final long MOST_MS = 1_000;

  /** A lock is waited for only while this much of the time is left for other tables. */
  private static final long RESERVE_MS = 300;

  private static final long LOCK_POLL_MS = 10;

  private final ViewConnection view;
  private final TimeSource time;
  private int rowsLeft = MOST_ROWS;
  private @Nullable Long deadlineMs;

  PreviousRows(ViewConnection view, TimeSource time) {
    this.view = view;
    this.time = time;
  }

  /** Empty if the rows are too many, or the view cannot show them. */
  Optional<List<RowValues>> rowsWith(
      LinkedTable table, List<Column> columns, List<List<String>> values)
      throws InterruptedException {
    List<RowValues> rows = new ArrayList<>();
    try {
      for (int from = 0; from < values.size(); from += KeyPredicates.MOST_KEYS) {
        if (!mayQuery()) {
          return Optional.empty();
        }
        int to = Math.min(values.size(), from + KeyPredicates.MOST_KEYS);
        query(table, columns, values.subList(from, to), rowsLeft - rows.size() + 1)
            .forEach(row -> rows.add(new RowValues(row)));
        if (rows.size() > rowsLeft) {
          return Optional.empty();
        }
      }
    } catch (ReadDeferredException | BadRecordException | ConnectException lockedOrAltered) {
      return Optional.empty();
    }
    rowsLeft -= rows.size();
    return Optional.of(rows);
  }

  /** Outside the view, a query would show the state after the cascade. */
  private boolean mayQuery() {
    if (deadlineMs == null && view.hasView()) {
      deadlineMs = time.elapsedMs() + MOST_MS;
      view.limitIdleTime(ViewConnection.IDLE_SECONDS_WITH_LOCKS);
    }
    return view.hasView() && time.elapsedMs() < Objects.requireNonNull(deadlineMs);
  }

  private List<List<@Nullable String>> query(
      LinkedTable table, List<Column> columns, List<List<String>> values, int limit)
      throws InterruptedException {
    String sql =
        "SELECT %s%s FROM %s WHERE %s LIMIT %s"
            .formatted(
                // Values that a collation equates are different groups.
                table.readers.stream().anyMatch(reader -> reader.watch().namesGroups())
                    ? ""
                    : "DISTINCT ",
                KeyCells.selectList("", table.columns()),
                table.name().quoted(),
                KeyPredicates.anyOf("", columns, values),
                limit);
    while (true) {
      try {
        return view.call(
            "look up the rows that a cascade reached",
            connection -> KeyCells.query(connection, sql, table.columns()));
      } catch (ReadDeferredException e) {
        // Even DDL that lets writes go on locks its table for a moment.
        if (e.hindrance() == ReadDeferredException.Hindrance.OTHER
            || time.elapsedMs() + RESERVE_MS > Objects.requireNonNull(deadlineMs)) {
          throw e;
        }
        time.sleep(LOCK_POLL_MS);
      }
    }
  }
}
