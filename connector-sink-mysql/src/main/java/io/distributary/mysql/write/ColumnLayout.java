package io.distributary.mysql.write;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.jdbc.Column;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.value.Binder;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Key;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which of a message's fields go to which columns. They are put in the table's order, so that the
 * order of fields makes no new statement. Generated columns are left to the server.
 */
final class ColumnLayout {
  private record FieldBinding(int field, Binder binder) {}

  private final Table table;
  private final List<FieldBinding> slots = new ArrayList<>();
  private final List<FieldBinding> keySlots = new ArrayList<>();

  /** With {@code byKey}, the key's columns come from the location and are left out. */
  ColumnLayout(Table table, List<String> fields, boolean byKey) {
    this.table = table;
    Map<String, FieldBinding> byColumn = new HashMap<>();
    for (int field = 0; field < fields.size(); field++) {
      Binder binder = table.binder(fields.get(field));
      if (byColumn.put(binder.column().name(), new FieldBinding(field, binder)) != null) {
        throw new BadRecordException("the column " + quote(fields.get(field)) + " is repeated");
      }
    }
    for (Column column : table.description().columns()) {
      FieldBinding slot = byColumn.get(column.name());
      if (slot != null && byKey && table.key().columns().contains(column)) {
        keySlots.add(slot);
      } else if (slot != null && !column.generated()) {
        slots.add(slot);
      }
    }
  }

  List<Column> columns() {
    return slots.stream().map(slot -> slot.binder().column()).toList();
  }

  int width() {
    return slots.size();
  }

  void bind(
      IntFunction<Value> fields, Set<String> jsonNulls, @Nullable Object[] parameters, int offset) {
    for (int i = 0; i < slots.size(); i++) {
      FieldBinding slot = slots.get(i);
      parameters[offset + i] = table.stored(slot.binder(), fields.apply(slot.field()), jsonNulls);
    }
  }

  /** After {@link #bind}: what a dataset's row says of its values beside their fields. */
  void bindExact(Row row, Row exact, @Nullable Object[] parameters, int offset) {
    for (int i = 0; i < slots.size(); i++) {
      FieldBinding slot = slots.get(i);
      Value entry = exact.get(row.names().get(slot.field()));
      if (entry != null) {
        parameters[offset + i] = slot.binder().exact(row.value(slot.field()), entry);
      }
    }
  }

  /** The protocol has compared the fields that are spelled as in the key, but not ID with id. */
  void requireAgreement(Key key, Row row) {
    for (FieldBinding slot : keySlots) {
      if (!key.columns().names().contains(row.names().get(slot.field()))) {
        Binder binder = slot.binder();
        Value given = row.value(slot.field());
        Object own = binder.key(table.key().valueOf(key.columns(), binder.column()));
        if (given.isNull() || !Objects.deepEquals(own, binder.key(given))) {
          throw binder.refusal("differs from the key's");
        }
      }
    }
  }
}
