package io.distributary.source.capture.binlog;

import io.distributary.jdbc.Column;
import io.distributary.source.capture.cascade.RowValues;
import io.distributary.source.dataset.WatchedColumns;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One image of a row in an event: the text of its watched cells, and where each other cell lies.
 */
final class RowImage {
  private static final int LEFT_OUT = -2;
  private static final int NULL = -1;

  private final CellType[] cells;
  private final @Nullable Column[] watched;
  private final boolean[] checksummed;

  /** Of each cell, and then of each cell's checksum. */
  private final @Nullable String[] texts;

  private final int[] starts;
  private final int[] ends;

  /** {@code watched} has a column for each cell that is to be decoded. */
  RowImage(CellType[] cells, @Nullable Column[] watched, boolean[] checksummed) {
    this.checksummed = checksummed;
    this.cells = cells;
    this.watched = watched;
    this.texts = new String[2 * cells.length];
    this.starts = new int[cells.length];
    this.ends = new int[cells.length];
  }

  static int bitmapBytes(int bits) {
    return (bits + 7) / 8;
  }

  /** A cell that the image leaves out has its text in {@code earlier}, if that is given. */
  void read(EventBytes rows, BitSet present, @Nullable RowImage earlier) {
    int nulls = rows.skip(bitmapBytes(present.cardinality()));
    for (int i = 0, nth = 0; i < cells.length; i++) {
      if (!present.get(i)) {
        starts[i] = LEFT_OUT;
        texts[i] = earlier == null ? RowValues.UNKNOWN : earlier.texts[i];
      } else if (rows.bit(nulls, nth++)) {
        starts[i] = NULL;
        texts[i] = null;
      } else {
        int size = cells[i].sizeOfNext(rows);
        starts[i] = rows.skip(0);
        ends[i] = starts[i] + size;
        Column column = watched[i];
        if (column == null) {
          rows.skip(size);
        } else {
          texts[i] = CellText.of(column, cells[i], rows.slice(size));
        }
      }
      if (checksummed[i]) {
        texts[cells.length + i] = checksum(i, rows, earlier);
      }
    }
  }

  private @Nullable String checksum(int cell, EventBytes rows, @Nullable RowImage earlier) {
    if (starts[cell] == LEFT_OUT) {
      return earlier == null ? RowValues.UNKNOWN : earlier.texts[cells.length + cell];
    }
    return starts[cell] == NULL ? null : Long.toString(rows.checksum(starts[cell], ends[cell]));
  }

  /** See {@link RowValues#of}. */
  @Nullable List<String> valuesOf(WatchedColumns watch, int[] positions) {
    return new RowValues(Arrays.asList(texts)).of(watch, positions);
  }

  RowValues values(int[] positions) {
    @Nullable String[] picked = new String[positions.length];
    for (int i = 0; i < picked.length; i++) {
      picked[i] = texts[positions[i]];
    }
    return new RowValues(Arrays.asList(picked));
  }

  /** Whether an update from {@code before} to this image may have changed one of these cells. */
  boolean mayDiffer(RowImage before, int[] positions, EventBytes rows) {
    for (int i : positions) {
      boolean same =
          (starts[i] < 0 || before.starts[i] < 0)
              ? (starts[i] == LEFT_OUT || starts[i] == before.starts[i])
              : rows.areEqual(starts[i], ends[i], before.starts[i], before.ends[i]);
      if (!same) {
        return true;
      }
    }
    return false;
  }
}
