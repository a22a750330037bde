package io.distributary.source.capture.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;

/** A cursor over an event. Reading past its end throws IndexOutOfBoundsException. */
final class EventBytes {
  private static final int TWO_BYTES_FOLLOW = 252;
  private static final int THREE_BYTES_FOLLOW = 253;
  private static final int EIGHT_BYTES_FOLLOW = 254;

  private final byte[] array;
  private final int end;
  private int at;

  EventBytes(byte[] array, int from, int end) {
    this.array = array;
    this.at = from;
    this.end = end;
  }

  int remaining() {
    return end - at;
  }

  /** Returns where the skipped bytes start. */
  int skip(int count) {
    int from = Objects.checkFromIndexSize(at, count, end);
    at += count;
    return from;
  }

  int nextByte() {
    return array[skip(1)] & 0xFF;
  }

  long littleEndian(int size) {
    long value = 0;
    for (int from = skip(size), i = size - 1; i >= 0; i--) {
      value = value << 8 | (array[from + i] & 0xFF);
    }
    return value;
  }

  long bigEndian(int size) {
    return size == 0 ? 0 : Long.reverseBytes(littleEndian(size)) >>> (Long.SIZE - 8 * size);
  }

  /** MySQL's length-encoded integer. */
  int packed() {
    int first = nextByte();
    return switch (first) {
      case TWO_BYTES_FOLLOW -> (int) littleEndian(2);
      case THREE_BYTES_FOLLOW -> (int) littleEndian(3);
      case EIGHT_BYTES_FOLLOW -> (int) littleEndian(8);
      default -> first;
    };
  }

  /** The integer of MySQL's newer events: each trailing one of its first byte announces a byte. */
  long variableLength() {
    int first = nextByte();
    int more = Integer.numberOfTrailingZeros(~first);
    long rest = littleEndian(more);
    return more == Long.BYTES ? rest : (rest << Byte.SIZE | first) >>> (more + 1);
  }

  /** Whether a bit is set in the bitmap that starts at {@code bitmap}. */
  boolean bit(int bitmap, int index) {
    return (array[bitmap + (index >> 3)] & (1 << (index & 7))) != 0;
  }

  /** Whether the bytes in two ranges that {@link #skip} has passed are the same. */
  boolean areEqual(int from, int to, int otherFrom, int otherTo) {
    return Arrays.equals(array, from, to, array, otherFrom, otherTo);
  }

  /** The CRC-32 of a range that {@link #skip} has passed. */
  long checksum(int from, int to) {
    CRC32 crc = new CRC32();
    crc.update(array, from, to - from);
    return crc.getValue();
  }

  EventBytes slice(int count) {
    return new EventBytes(array, skip(count), at);
  }

  byte[] copy(int count) {
    return Arrays.copyOfRange(array, skip(count), at);
  }

  String text(int count) {
    return new String(array, skip(count), count, UTF_8);
  }

  /** Text of this length, followed by a zero byte. */
  String terminatedText(int count) {
    String text = text(count);
    skip(1);
    return text;
  }

  /** The rest, which MariaDB has compressed. Throws IllegalArgumentException past the limit. */
  EventBytes inflate(int limit) {
    // The low three bits say how many bytes the size takes.
    long size = bigEndian(nextByte() & 7);
    if (size > limit) {
      throw new IllegalArgumentException("too large");
    }
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(array, at, remaining()))) {
      byte[] plain = in.readNBytes((int) size);
      return new EventBytes(plain, 0, plain.length);
    } catch (IOException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
