package io.distributary.mysql.value;

import io.distributary.jdbc.Column;
import io.distributary.protocol.Value;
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
  public Object operand(Value value) {
    // MariaDB would compare the spelling, and MySQL a JSON string.
    throw refusal("cannot be compared; use an sql template with JSON_CONTAINS or JSON_EXTRACT");
  }
}
