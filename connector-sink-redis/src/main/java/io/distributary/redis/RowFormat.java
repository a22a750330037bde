package io.distributary.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.redis.RedisSettings.ValueFormat;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a row or a text looks like in Redis. */
final class RowFormat {
  private final ValueFormat format;
  private List<String> lastNames = List.of();
  private List<byte[]> lastEncodedNames = List.of();

  RowFormat(ValueFormat format) {
    this.format = format;
  }

  /** The value whose text this overwrite leaves as a string; null if it leaves no string. */
  @Nullable Value string(Write overwrite) {
    if (overwrite.entity() instanceof Entity.Text text) {
      return text.value();
    }
    return format == ValueFormat.JSON && overwrite.action() == Action.PUT
        ? ((Row) overwrite.entity()).json()
        : null;
  }

  /** Names and values in turns, as arguments, without the fields that are null. */
  List<Object> fields(Row row) {
    if (!row.names().equals(lastNames)) {
      lastNames = row.names();
      lastEncodedNames = lastNames.stream().map(name -> name.getBytes(UTF_8)).toList();
    }
    List<Object> fields = new ArrayList<>(2 * row.size());
    for (int at = 0; at < row.size(); at++) {
      Value value = row.value(at);
      if (!value.isNull()) {
        fields.add(lastEncodedNames.get(at));
        fields.add(Command.textOf(value));
      }
    }
    return fields;
  }

  static List<String> nullFields(Row row) {
    List<String> names = new ArrayList<>();
    for (int at = 0; at < row.size(); at++) {
      if (row.value(at).isNull()) {
        names.add(row.names().get(at));
      }
    }
    return names;
  }
}
