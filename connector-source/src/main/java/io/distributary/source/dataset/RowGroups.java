package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.protocol.ColumnType;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/**
 * The keys of rows that have none. Rows with the same values in the {@link RootKey}'s columns are a
 * <em>group</em>, and a row's key is a hash of those values and its number in the group. So a
 * changed row makes its group dirty, and a read tells how many rows that has now.
 *
 * <p>Copies store these keys, so the way they are made never changes.
 */
public final class RowGroups {
  /** The key's column, which is in a message's location and not in its row. */
  public static final Column KEY =
      Column.of(TableRowEncoder.ROW_KEY, ColumnType.parse("varchar(43)"), false);

  /** NULL among a group's values. No text has half a surrogate pair. */
  public static final String NULL = "\uDC02";

  /** The digits of a group's id. */
  static final int ID_LENGTH = 32;

  private final MessageDigest sha256;

  RowGroups() {
    try {
      this.sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** {@code shard} is empty, or sets the group apart from its like in another shard. */
  String idOf(String shard, List<String> values) {
    add(shard);
    values.forEach(this::add);
    return finish();
  }

  /** Tells the rows of a group apart, and gives them their order. */
  String digestOf(byte[] bytes, int from, int length) {
    sha256.update(bytes, from, length);
    return finish();
  }

  /** {@code number} counts from 1. */
  static String keyOf(String id, long number) {
    return id + "-" + number;
  }

  private void add(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    sha256.update(
        ByteBuffer.allocate(Integer.BYTES).putInt(value.equals(NULL) ? -1 : bytes.length).array());
    sha256.update(bytes);
  }

  private String finish() {
    return HexFormat.of().formatHex(sha256.digest(), 0, ID_LENGTH / 2);
  }
}
