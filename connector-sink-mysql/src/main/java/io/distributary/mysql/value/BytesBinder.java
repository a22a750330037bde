package io.distributary.mysql.value;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.type.Capacity;
import io.distributary.protocol.Value;
import java.util.Arrays;
import java.util.Base64;

/** Binary and spatial types, from base64. */
final class BytesBinder extends Binder {
  private final long capacity;
  private final boolean padded;

  BytesBinder(Column column) {
    super(column);
    this.capacity = Capacity.of(column.type());
    this.padded = column.type().name().equals("binary");
  }

  @Override
  public Object stored(Value value) {
    byte[] bytes = decode(value);
    if (bytes.length > capacity) {
      throw refusal("is too long");
    }
    return padded ? Arrays.copyOf(bytes, (int) capacity) : bytes;
  }

  @Override
  public Object key(Value value) {
    byte[] bytes = (byte[]) stored(value);
    if (!Arrays.equals(Base64.getEncoder().encode(bytes), value.utf8())) {
      throw refusal("is a key, so it must be padded base64 and, for BINARY, of the full length");
    }
    return bytes;
  }

  @Override
  public Object operand(Value value) {
    return decode(value);
  }

  private byte[] decode(Value value) {
    if (value.kind() != Value.Kind.STRING) {
      throw refusal("is not a base64 string");
    }
    try {
      return Base64.getDecoder().decode(value.utf8());
    } catch (IllegalArgumentException quotesTheValue) {
      throw refusal("is not a base64 string");
    }
  }
}
