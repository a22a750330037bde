package io.distributary.source.dataset;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one scan found, sorted into their {@link RowGroups}. They are spread over buckets
 * by their groups' ids, and only one bucket at a time has an index in memory.
 */
final class ScannedGroups implements AutoCloseable {
  /** A bucket has the ids that start with the same digits. */
  private static final int BUCKET_DIGITS = 3;

  private static final int CHUNK_BYTES = 1024;
  private static final int NULL_CELL = -1;

  private final RowGroups hashes = new RowGroups();
  private final SpillBuffer chunks = new SpillBuffer();
  private final NavigableMap<String, Bucket> buckets = new TreeMap<>();
  private final NavigableMap<String, NavigableMap<String, Repeated>> loaded = new TreeMap<>();
  private @Nullable Bucket loadedBucket;

  /** Rows that are the same in every byte. */
  record Repeated(String digest, SpillBuffer.Chunk chunk, int offset, long count) {}

  /** {@code rows} are in an order that depends on their content alone. */
  record Group(String id, List<Repeated> rows) {
    long count() {
      return rows.stream().mapToLong(Repeated::count).sum();
    }
  }

  /** Each row in a chunk has its group's id, its length, and then each cell behind its length. */
  private static final class Bucket {
    final List<SpillBuffer.Chunk> full = new ArrayList<>();
    ByteArrayOutputStream open = new ByteArrayOutputStream();
  }

  /** All rows are added before any is asked for. */
  void add(String id, List<byte[]> cells) {
    int length = 0;
    for (byte[] cell : cells) {
      length += Integer.BYTES + (cell == null ? 0 : cell.length);
    }
    ByteBuffer row = ByteBuffer.allocate(RowGroups.ID_LENGTH / 2 + Integer.BYTES + length);
    row.put(HexFormat.of().parseHex(id)).putInt(length);
    for (byte[] cell : cells) {
      row.putInt(cell == null ? NULL_CELL : cell.length);
      if (cell != null) {
        row.put(cell);
      }
    }
    Bucket bucket = buckets.computeIfAbsent(bucketOf(id), any -> new Bucket());
    bucket.open.writeBytes(row.array());
    if (bucket.open.size() >= CHUNK_BYTES) {
      seal(bucket);
    }
  }

  /** It has no rows if the scan found none. Ask in the order of the ids. */
  Group get(String id) {
    Bucket bucket = buckets.get(bucketOf(id));
    Map<String, Repeated> rows = bucket == null ? null : load(bucket).get(id);
    return new Group(id, rows == null ? List.of() : List.copyOf(rows.values()));
  }

  /** The least id after this one, or null. The first follows the empty id. */
  @Nullable String idAfter(String id) {
    for (Bucket bucket : buckets.tailMap(id.isEmpty() ? id : bucketOf(id), true).values()) {
      String next = load(bucket).higherKey(id);
      if (next != null) {
        return next;
      }
    }
    return null;
  }

  /** Fills the first {@code count} of the cells. */
  void readCells(Repeated row, byte[][] cells, int count) {
    ByteBuffer bytes = ByteBuffer.wrap(chunks.read(row.chunk())).position(row.offset());
    for (int i = 0; i < count; i++) {
      int length = bytes.getInt();
      if (length != NULL_CELL) {
        cells[i] = new byte[length];
        bytes.get(cells[i]);
      }
    }
  }

  @Override
  public void close() {
    chunks.close();
  }

  private NavigableMap<String, NavigableMap<String, Repeated>> load(Bucket bucket) {
    if (!bucket.equals(loadedBucket)) {
      loaded.clear();
      loadedBucket = bucket;
      if (bucket.open.size() > 0) {
        seal(bucket);
      }
      bucket.full.forEach(this::index);
    }
    return loaded;
  }

  private void index(SpillBuffer.Chunk chunk) {
    ByteBuffer bytes = ByteBuffer.wrap(chunks.read(chunk));
    byte[] id = new byte[RowGroups.ID_LENGTH / 2];
    while (bytes.hasRemaining()) {
      int length = bytes.get(id).getInt();
      int offset = bytes.position();
      String digest = hashes.digestOf(bytes.array(), offset, length);
      loaded
          .computeIfAbsent(HexFormat.of().formatHex(id), any -> new TreeMap<>())
          .merge(
              digest,
              new Repeated(digest, chunk, offset, 1),
              (earlier, again) -> new Repeated(digest, chunk, offset, earlier.count() + 1));
      bytes.position(offset + length);
    }
  }

  private void seal(Bucket bucket) {
    bucket.full.add(chunks.add(bucket.open.toByteArray()));
    bucket.open = new ByteArrayOutputStream();
  }

  private static String bucketOf(String id) {
    return id.substring(0, BUCKET_DIGITS);
  }
}
