package io.distributary.source.dataset;

import io.distributary.protocol.BadRecordException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of one read, which is cut short once they are too large together. */
final class BoundedRead implements RowScanner.RowVisitor {
  private static final int USUAL_BYTES = 1024 * 1024;
  private static final int MOST_BYTES = 4 * USUAL_BYTES;

  final List<EncodedRow> rows = new ArrayList<>();

  private final RowEncoder format;
  private final RowScanner scanner;
  private final int[] keyCells;

  /**
   * Where each key is in {@link #rows}; null for a range of a table, which needs no such record.
   */
  private final @Nullable Map<List<String>, Integer> found;

  private byte[][] lastCells = new byte[0][];
  private long bytes;
  private boolean cut;

  BoundedRead(
      RowEncoder format,
      RowScanner scanner,
      int[] keyCells,
      @Nullable Map<List<String>, Integer> found) {
    this.format = format;
    this.scanner = scanner;
    this.keyCells = keyCells;
    this.found = found;
  }

  @Override
  public boolean visit(byte[][] cells, @Nullable String keyFault) {
    List<String> key = found == null ? List.of() : scanner.keyOf(cells, keyCells);
    if (has(key)) {
      withhold(
          key, "the query gives several rows for this key; add GROUP BY on the root table's key");
      return true;
    }
    cut = bytes > MOST_BYTES;
    if (cut) {
      return false;
    }
    if (found != null) {
      found.put(key, rows.size());
    }
    lastCells = cells;
    try {
      rows.add(keyFault == null ? counted(format.put(cells)) : refused(cells, keyFault));
    } catch (BadRecordException e) {
      rows.add(refused(cells, String.valueOf(e.getMessage())));
    }
    return true;
  }

  /** Replaces any row of this key. Only for a read by keys. */
  void withhold(List<String> key, String why) {
    EncodedRow row = EncodedRow.gone(format, key).withheld(why);
    Integer at = Objects.requireNonNull(found).putIfAbsent(key, rows.size());
    if (at == null) {
      rows.add(row);
    } else {
      rows.set(at, row);
    }
  }

  boolean has(List<String> key) {
    return found != null && found.containsKey(key);
  }

  boolean isCut() {
    return cut;
  }

  List<String> lastKey() {
    return scanner.keyOf(lastCells, keyCells);
  }

  /** How many rows make a read of the usual size, judging by this one. */
  int fittingRows(int asked, int before) {
    if (bytes == 0) {
      return Math.max(before, 2 * asked);
    }
    long fitting = Math.min(Integer.MAX_VALUE, USUAL_BYTES * (long) rows.size() / bytes);
    return (int) Math.max(1, cut ? Math.min(fitting, asked / 2) : fitting);
  }

  private EncodedRow counted(EncodedRow row) {
    bytes += row.message().length;
    return row;
  }

  private EncodedRow refused(byte[][] cells, String why) {
    bytes += Arrays.stream(cells).filter(Objects::nonNull).mapToLong(cell -> cell.length).sum();
    return EncodedRow.gone(format, scanner.keyOf(cells, keyCells)).withheld(why);
  }
}
