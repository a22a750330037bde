package io.distributary.mysql.table;

import static io.distributary.mysql.table.PrimaryKey.SPELLING;

import io.distributary.jdbc.KeyPager;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.Sql;
import io.distributary.mysql.session.ReplicaSession;
import io.distributary.protocol.Key;
import io.distributary.protocol.Value;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's keys in the order of its index, with no transaction or cursor between pages. */
public final class KeyScan implements RowScan {
  private static final int PAGE_ROWS = 5_000;

  private record Found(Map<String, Value> key, @Nullable String spelling) {}

  private final ReplicaSession session;
  private final Table table;
  private List<String> after = List.of();

  public KeyScan(ReplicaSession session, Table table) {
    this.session = session;
    this.table = table;
  }

  @Override
  public List<RowName> nextPage() {
    PrimaryKey key = table.key();
    String select =
        String.join(",", key.selectList()) + (key.hasSpellingColumn() ? "," + SPELLING : "");
    String page =
        key.hasSpellingColumn() && key.hasPrefixes()
            ? pageBySpelling(select)
            : KeyPager.page(table.description(), select, after, PAGE_ROWS);
    List<Found> found =
        session.call(
            "scan " + table.name(),
            connection -> connection.select(KeyPredicates.runnable(page), this::found));
    if (!found.isEmpty()) {
      Found last = found.get(found.size() - 1);
      after =
          Stream.concat(
                  last.key().values().stream().map(Value::text), Stream.ofNullable(last.spelling()))
              .toList();
    }
    return found.stream().map(each -> name(each.key())).toList();
  }

  /** An index on prefixes gives no order, so such a table has one on the digest too. */
  private String pageBySpelling(String select) {
    byte[] last = Base64.getDecoder().decode(after.isEmpty() ? "" : after.get(after.size() - 1));
    return "SELECT %1$s FROM %2$s WHERE %3$s>%4$s ORDER BY %3$s LIMIT %5$s"
        .formatted(select, table.name().quoted(), SPELLING, Sql.bytes(last), PAGE_ROWS);
  }

  private Found found(ResultSet row) throws SQLException {
    return new Found(
        table.key().read(row),
        table.key().hasSpellingColumn()
            ? Base64.getEncoder().encodeToString(row.getBytes(SPELLING))
            : null);
  }

  private RowName name(Map<String, Value> columns) {
    if (table.staging().isPresent()) {
      return new RowName(columns.values().iterator().next().text(), null);
    }
    Key key = Key.of(columns);
    return new RowName(key.text(), key);
  }
}
