package io.distributary.source.capture.binlog;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A row event that is too large to hold, copied from the stream without its large values. */
final class LargeRowEvent {
  private static final int LARGEST_KEPT_VALUE = 64 * 1024;
  private static final int MOST_COLUMNS_IN_ONE_BYTE = 250;

  private final InputStream in;
  private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
  private long left;
  private int leftOut;

  /** {@code size} bytes of the stream follow the event's table id, without its checksum. */
  LargeRowEvent(InputStream in, long size) {
    this.in = in;
    this.left = size;
  }

  /**
   * The event with one byte in place of each large value, which is another in each image, so that
   * it counts as changed. Null if a watched value is large, or the event does not fit the cells.
   */
  @Nullable EventBytes shortened(
      CellType[] cells, IntPredicate watched, boolean hasExtraData, boolean isUpdate)
      throws IOException {
    try {
      keep(EventReader.FLAGS_BYTES);
      if (hasExtraData) {
        keep((int) keep(2).littleEndian(2) - 2);
      }
      keep(cells.length <= MOST_COLUMNS_IN_ONE_BYTE ? 1 : 3);
      int bitmapBytes = RowImage.bitmapBytes(cells.length);
      List<BitSet> images = new ArrayList<>();
      for (int i = isUpdate ? 2 : 1; i > 0; i--) {
        images.add(BitSet.valueOf(keep(bitmapBytes).copy(bitmapBytes)));
      }
      for (int image = 0; left > 0; image++) {
        keepImage(cells, watched, images.get(image % images.size()));
      }
      return new EventBytes(kept.toByteArray(), 0, kept.size());
    } catch (IllegalArgumentException doesNotFit) {
      in.skipNBytes(left);
      return null;
    }
  }

  private void keepImage(CellType[] cells, IntPredicate watched, BitSet present)
      throws IOException {
    require(!present.isEmpty());
    EventBytes nulls = keep(RowImage.bitmapBytes(present.cardinality()));
    for (int i = 0, nth = 0; i < cells.length; i++) {
      if (present.get(i) && !nulls.bit(0, nth++)) {
        keepCell(cells[i], watched.test(i));
      }
    }
  }

  private void keepCell(CellType cell, boolean isWatched) throws IOException {
    byte[] length = read(cell.lengthBytes());
    int size = cell.sizeOfNext(new EventBytes(length, 0, length.length));
    if (size <= LARGEST_KEPT_VALUE) {
      kept.write(length);
      keep(size);
      return;
    }
    require(!isWatched && size <= left);
    in.skipNBytes(size);
    left -= size;
    kept.write(Arrays.copyOf(new byte[] {1}, length.length));
    kept.write(leftOut++);
  }

  private EventBytes keep(int count) throws IOException {
    require(kept.size() < EventReader.LARGEST_EVENT);
    byte[] bytes = read(count);
    kept.write(bytes);
    return new EventBytes(bytes, 0, count);
  }

  private byte[] read(int count) throws IOException {
    require(count >= 0 && count <= left);
    left -= count;
    return in.readNBytes(count);
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException();
    }
  }
}
