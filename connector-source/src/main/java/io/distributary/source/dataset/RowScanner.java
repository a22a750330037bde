package io.distributary.source.dataset;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.distributary.base.HeapLimit;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.Sql;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Streams the results of a dataset's statements, and never fetches a row that no message holds. */
final class RowScanner {
  /** A larger row takes several packets. */
  static final int LARGEST_PACKET_BYTES = 0xFFFFFE;

  /** The driver refuses a longer packet on seeing its header. */
  static final int LARGEST_ROW_BYTES =
      (int) Math.min(LARGEST_PACKET_BYTES, HeapLimit.LARGEST_MESSAGE_BYTES);

  private static final Set<Integer> TRUNCATION_WARNINGS =
      Set.of(
          MysqlErrorNumbers.ER_CUT_VALUE_GROUP_CONCAT,
          MysqlErrorNumbers.ER_WARN_ALLOWED_PACKET_OVERFLOWED);

  private final DatasetLayout layout;
  private final int[] textKeyParts;

  /** The positions of the key in a result that starts with it. */
  final int[] leadingKey;

  /** Takes a row's cells, and says whether to go on. */
  interface RowVisitor {
    /** {@code keyFault} is null unless a cell of the key holds an {@link UnspelledText}. */
    boolean visit(byte[][] cells, @Nullable String keyFault);
  }

  /** The driver has met a row past {@link #LARGEST_ROW_BYTES}, and has cut the connection. */
  static final class OversizedRowException extends SQLException {
    private static final long serialVersionUID = 1L;
    private static final String LINK_FAILURE = "08S01";

    OversizedRowException() {
      super("A row is too large to fetch", LINK_FAILURE);
    }
  }

  RowScanner(DatasetLayout layout) {
    this.layout = layout;
    this.leadingKey = IntStream.range(0, layout.key().size()).toArray();
    this.textKeyParts =
        Arrays.stream(leadingKey)
            .filter(part -> layout.key().get(part).type().family() == ColumnType.Family.TEXT)
            .toArray();
  }

  /** Runs a query that selects the key alone. */
  List<List<String>> keys(Connection connection, String sql) throws SQLException {
    List<List<String>> keys = new ArrayList<>();
    try {
      scan(
          connection,
          sql,
          leadingKey.length,
          leadingKey,
          (cells, fault) -> keys.add(keyOf(cells, leadingKey)));
    } catch (OversizedRowException e) {
      throw new ConnectException(
          "A key of " + layout.root().name() + " is larger than a message; shorten it");
    }
    return keys;
  }

  List<String> keyOf(byte[][] cells, int[] positions) {
    String[] parts = new String[positions.length];
    for (int i = 0; i < parts.length; i++) {
      byte[] cell = cells[positions[i]];
      parts[i] = cell == null ? RowGroups.NULL : KeyCells.text(layout.key().get(i).type(), cell);
    }
    return List.of(parts);
  }

  /** Throws BadRecordException if the server has cut a value short. */
  void scan(Connection connection, String sql, int width, int[] keyPositions, RowVisitor visitor)
      throws SQLException {
    // By default it is the server's max_allowed_packet, which does not limit what the server sends.
    RuntimeProperty<Integer> packetLimit =
        connection
            .unwrap(JdbcConnection.class)
            .getPropertySet()
            .getMemorySizeProperty(PropertyKey.maxAllowedPacket);
    int usualLimit = packetLimit.getValue();
    packetLimit.setValue(LARGEST_ROW_BYTES);
    try {
      stream(connection, sql, width, keyPositions, visitor);
    } catch (PacketTooBigException e) {
      throw new OversizedRowException();
    } finally {
      packetLimit.setValue(usualLimit);
    }
    if (layout.query() != null
        && Sql.query(connection, "SHOW WARNINGS", row -> row.getInt(2)).stream()
            .anyMatch(TRUNCATION_WARNINGS::contains)) {
      throw new BadRecordException(
          "the server cut a long value short; shorten the aggregate or raise max_allowed_packet");
    }
  }

  private void stream(
      Connection connection, String sql, int width, int[] keyPositions, RowVisitor visitor)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.setFetchSize(Integer.MIN_VALUE);
      try (ResultSet pooled = statement.executeQuery(KeyPredicates.runnable(sql))) {
        ResultSet rows = pooled.unwrap(ResultSet.class);
        boolean wanted = true;
        while (wanted && rows.next()) {
          byte[][] cells = new byte[width][];
          for (int i = 0; i < width; i++) {
            cells[i] = rows.getBytes(i + 1);
          }
          wanted = visitor.visit(cells, spellKey(cells, keyPositions));
        }
      }
    }
  }

  /** Returns why the key has no spelling, or null. */
  private @Nullable String spellKey(byte[][] cells, int[] keyPositions) {
    String fault = null;
    for (int part : textKeyParts) {
      int at = keyPositions[part];
      if (cells[at] == null) {
        continue;
      }
      try {
        cells[at] = TextKeys.spelled(layout.key().get(part), cells[at]);
      } catch (BadRecordException e) {
        cells[at] = TextKeys.unspelled(layout.key().get(part), cells[at]);
        fault = e.getMessage();
      }
    }
    return fault;
  }
}
