package io.distributary.mysql.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.type.Capacity;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.value.SameJson;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Value;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.Write;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what writes make of a staging table's rows, with one read for many of them. */
public final class StagingTable {
  private static final int KEYS_PER_READ = 200;
  private static final int EXPIRED_PER_BATCH = 1_000;

  /** A row's state after the last write to it; null if it is gone. */
  public record Outcome(Write write, String id, @Nullable StagedRow row) {}

  private final ReplicaConnection connection;
  private final Table table;
  private final Staging format;
  private final List<Column> columns;
  private final long nowMs;

  public StagingTable(ReplicaConnection connection, Table table) {
    this.connection = connection;
    this.nowMs = connection.time().nowMs();
    this.table = table;
    this.format = table.staging().orElseThrow();
    this.columns = format.columns().stream().map(name -> table.binder(name).column()).toList();
  }

  public List<Column> columns() {
    return columns;
  }

  /** Within a transaction, which then holds the rows that were read. */
  public Collection<Outcome> fold(List<Write> writes, List<Rejection> rejections)
      throws SQLException {
    Set<String> seen = new HashSet<>();
    List<Write> dependent =
        writes.stream().filter(write -> seen.add(idOf(write)) && !write.overwrites()).toList();
    Map<String, StagedRow> stored = read(dependent, " FOR UPDATE");
    Map<String, Outcome> outcomes = new LinkedHashMap<>();
    for (Write write : writes) {
      String id = idOf(write);
      Outcome earlier = outcomes.get(id);
      try {
        StagedRow before = earlier == null ? stored.get(id) : earlier.row();
        outcomes.put(id, new Outcome(write, id, after(before, write)));
      } catch (BadRecordException e) {
        rejections.add(new Rejection(write, String.valueOf(e.getMessage())));
      }
    }
    return outcomes.values();
  }

  /** Deletes some expired rows. Readers pass over them, but they would pile up. */
  public void removeExpired(int written) throws SQLException {
    if (format.holds() == StoreKind.REDIS) {
      connection.execute(
          "DELETE FROM %1$s WHERE %2$s<=%3$s ORDER BY %2$s LIMIT %4$s"
              .formatted(
                  table.name().quoted(), Staging.EXPIRE_AT, nowMs, written + EXPIRED_PER_BATCH));
    }
  }

  public List<Write> differing(List<Write> writes) throws SQLException {
    Map<String, StagedRow> stored = read(writes, "");
    List<Write> differing = new ArrayList<>();
    for (Write write : writes) {
      try {
        if (!isSame(StagedRow.living(stored.get(idOf(write)), nowMs), after(null, write))) {
          differing.add(write);
        }
      } catch (BadRecordException e) {
        differing.add(write);
      }
    }
    return differing;
  }

  private @Nullable StagedRow after(@Nullable StagedRow before, Write write) {
    String id = idOf(write);
    long longest = Capacity.of(columns.get(0).type());
    if (id.codePointCount(0, id.length()) > longest) {
      throw new BadRecordException(
          "a key or id in a staging table has at most " + longest + " characters");
    }
    return StagedRow.after(before, write, nowMs);
  }

  private static boolean isSame(@Nullable StagedRow one, @Nullable StagedRow other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    return one.type().equals(other.type())
        && Objects.equals(one.expireAt(), other.expireAt())
        && SameJson.test(one.value(), other.value());
  }

  private Map<String, StagedRow> read(List<Write> writes, String lock) throws SQLException {
    Map<String, StagedRow> rows = new HashMap<>();
    for (int from = 0; from < writes.size(); from += KEYS_PER_READ) {
      List<List<String>> keys =
          writes.subList(from, Math.min(from + KEYS_PER_READ, writes.size())).stream()
              .map(write -> List.of(idOf(write)))
              .toList();
      connection.select(
          "SELECT %s FROM %s WHERE %s%s"
              .formatted(
                  Sql.quoteAll(format.columns()),
                  table.name().quoted(),
                  KeyPredicates.anyOf("", columns.subList(0, 1), keys),
                  lock),
          row -> {
            rows.put(new String(row.getBytes(1), UTF_8), rowOf(row));
            return rows;
          });
    }
    return rows;
  }

  private StagedRow rowOf(ResultSet row) throws SQLException {
    if (format.holds() == StoreKind.ES) {
      return new StagedRow(Staging.HASH, json(row.getBytes(2)), null);
    }
    return new StagedRow(row.getString(2), json(row.getBytes(3)), row.getObject(4, Long.class));
  }

  /** A row that was damaged by hand differs from every write, and can be overwritten. */
  private static Value json(byte[] cell) {
    try {
      return Value.parse(cell);
    } catch (BadRecordException e) {
      return Value.NULL;
    }
  }

  private static String idOf(Write write) {
    return Objects.requireNonNull(write.id());
  }
}
