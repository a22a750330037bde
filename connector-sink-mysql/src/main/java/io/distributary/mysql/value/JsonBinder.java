package io.distributary.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ExactValues;
import io.distributary.protocol.Value;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** JSON columns, which store the value itself. */
final class JsonBinder extends Binder {
  JsonBinder(Column column) {
    super(column);
  }

  @Override
  public Object stored(Value value) {
    return Arrays.copyOfRange(value.array(), value.offset(), value.offset() + value.length());
  }

  @Override
  public Object exact(Value value, Value entry) {
    // MariaDB's JSON is text, with a collation. MySQL's holds nothing but JSON.
    if (ExactValues.says(entry, ExactValues.TEXT)) {
      byte[] text = value.utf8();
      return column.collation() != null || SameJson.isJson(text) ? text : stored(value);
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream(value.length() + 2);
    text.writeBytes(ExactValues.textOf(entry, ExactValues.BEFORE).getBytes(UTF_8));
    text.write(value.array(), value.offset(), value.length());
    text.writeBytes(ExactValues.textOf(entry, ExactValues.AFTER).getBytes(UTF_8));
    return text.toByteArray();
  }

  @Override
  public Object operand(Value value) {
    // MariaDB would compare the spelling, and MySQL a JSON string.
    throw refusal("cannot be compared; use an sql template with JSON_CONTAINS or JSON_EXTRACT");
  }
}
