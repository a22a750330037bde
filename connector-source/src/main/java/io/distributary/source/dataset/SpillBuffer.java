package io.distributary.source.dataset;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps chunks of bytes: the first in memory, and the rest in a temporary file that has no name.
 */
final class SpillBuffer implements AutoCloseable {
  private static final long MEMORY_BYTES = 4 * 1024 * 1024;

  private final List<byte[]> inMemory = new ArrayList<>();
  private long memoryBytes;

  /** If nobody closes this buffer, the channel closes itself once it is unreachable. */
  private @Nullable FileChannel file;

  /** {@code place} is a position in the file, or the complement of an index in memory. */
  record Chunk(long place, int length) {}

  Chunk add(byte[] bytes) {
    if (memoryBytes + bytes.length <= MEMORY_BYTES) {
      memoryBytes += bytes.length;
      inMemory.add(bytes);
      return new Chunk(~(inMemory.size() - 1), bytes.length);
    }
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("distributary-", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      Chunk chunk = new Chunk(file.position(), bytes.length);
      for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        file.write(rest);
      }
      return chunk;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** The caller must not change them. */
  byte[] read(Chunk chunk) {
    if (chunk.place() < 0) {
      return inMemory.get((int) ~chunk.place());
    }
    ByteBuffer bytes = ByteBuffer.allocate(chunk.length());
    try {
      while (bytes.hasRemaining()) {
        if (Objects.requireNonNull(file).read(bytes, chunk.place() + bytes.position()) < 0) {
          throw new IOException("the file was cut short");
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
    return bytes.array();
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static ConnectException failure(IOException e) {
    return new ConnectException(
        "a table without a key needs room for its rows in the worker's java.io.tmpdir, %s (%s); make room there, or add a key"
            .formatted(System.getProperty("java.io.tmpdir"), e));
  }
}
