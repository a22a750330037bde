package io.distributary.sink.cut;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.distributary.protocol.Origin;
import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.state.Position;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a dataset's records on disk while they wait for the end of their cut. The files have no
 * name once they are open, so they go with the process, and each goes as soon as all of it has been
 * read.
 */
final class SpillFiles {
  private static final long FULL_BYTES = 256L << 20;

  private final InputFormat format;
  private @Nullable SpillFile current;

  SpillFiles(InputFormat format) {
    this.format = format;
  }

  private static final class SpillFile {
    final FileChannel channel;
    int chunks;

    SpillFile() throws IOException {
      channel =
          FileChannel.open(
              Files.createTempFile("distributary-cut", null), READ, WRITE, DELETE_ON_CLOSE);
    }
  }

  /** Some records of one partition. */
  final class Chunk {
    private final SpillFile file;
    private final PartitionClaim claim;
    private final String topic;
    private final long start;
    private final int length;

    private Chunk(SpillFile file, IncomingRecord first, long start, int length) {
      this.file = file;
      this.claim = first.claim();
      this.topic = first.topic();
      this.start = start;
      this.length = length;
      file.chunks++;
    }

    List<IncomingRecord> read() {
      try {
        byte[] bytes = Channels.newInputStream(file.channel.position(start)).readNBytes(length);
        List<IncomingRecord> records = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
          records.add(readRecord(in));
        }
        return records;
      } catch (IOException e) {
        throw failure(e);
      }
    }

    void release() {
      if (--file.chunks == 0) {
        current = file.equals(current) ? null : current;
        try {
          file.channel.close();
        } catch (IOException e) {
          throw failure(e);
        }
      }
    }

    private IncomingRecord readRecord(ByteBuffer in) {
      long offset = in.getLong();
      long timestamp = in.getLong();
      long servedWait = in.getLong();
      byte[] key = new byte[in.getInt()];
      byte[] value = new byte[in.get(key).getInt()];
      in.get(value);
      SinkRecord record =
          new SinkRecord(
              topic,
              claim.partition.partition(),
              null,
              key.length == 0 ? null : key,
              null,
              value,
              offset,
              timestamp == Position.UNKNOWN ? null : timestamp,
              TimestampType.CREATE_TIME,
              null,
              claim.partition.topic(),
              claim.partition.partition(),
              offset);
      if (servedWait > 0) {
        record.headers().addLong(Origin.WAIT_HEADER, servedWait);
      }
      return IncomingRecord.decode(claim, record, Discontinuity.NONE, format);
    }
  }

  /** The records must be of one partition, with nothing missing before any of them. */
  Chunk write(List<IncomingRecord> records) {
    try {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      for (IncomingRecord record : records) {
        writeRecord(record, out);
      }
      SpillFile file =
          current == null || current.channel.size() >= FULL_BYTES ? new SpillFile() : current;
      current = file;
      Chunk chunk = new Chunk(file, records.get(0), file.channel.size(), bytes.size());
      bytes.writeTo(Channels.newOutputStream(file.channel.position(chunk.start)));
      return chunk;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static void writeRecord(IncomingRecord record, DataOutputStream out) throws IOException {
    SinkRecord kept = record.kept();
    byte[] key = kept == null ? new byte[0] : bytesOf(kept.key());
    byte[] value = bytesOf(record.datasetValue());
    out.writeLong(record.offset());
    out.writeLong(record.timestamp());
    out.writeLong(record.headers().servedWait());
    out.writeInt(key.length);
    out.write(key);
    out.writeInt(value.length);
    out.write(value);
  }

  /** A dataset's sink has no converter that parses. */
  private static byte[] bytesOf(@Nullable Object keyOrValue) {
    return keyOrValue instanceof byte[] bytes
        ? bytes
        : Objects.toString(keyOrValue, "").getBytes(UTF_8);
  }

  private static ConnectException failure(IOException cause) {
    return new ConnectException(
        "Cannot keep the records of an unfinished transaction in %s (%s); make room there, or set the worker's java.io.tmpdir"
            .formatted(System.getProperty("java.io.tmpdir"), cause),
        cause);
  }
}
