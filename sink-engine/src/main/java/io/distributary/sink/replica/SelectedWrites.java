package io.distributary.sink.replica;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Condition;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Row;
import io.distributary.protocol.RowProjection;
import io.distributary.protocol.Value;
import io.distributary.sink.config.ColumnSelection;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Takes the columns that the sink leaves out from a write of any action. It does no I/O. */
final class SelectedWrites {
  private SelectedWrites() {}

  /** For a write that names its row. Empty if nothing is left for it to do. */
  static List<Write> ofRow(Write write, ColumnSelection columns) {
    if (!(write.entity() instanceof Row row)) {
      return List.of(write);
    }
    Row selected = columns.select(row);
    if (selected.size() == row.size()) {
      return List.of(write);
    }
    if (selected.size() > 0 || write.action() != Action.HSET) {
      return List.of(WriteMapper.changed(write, write.action(), selected));
    }
    return write.expiry() == null
        ? List.of()
        : List.of(WriteMapper.changed(write, Action.EXPIRE, Entity.NONE));
  }

  /** For a MySQL action on any number of rows. The key's columns stay. */
  static List<Write> ofStatement(Write write, ColumnSelection columns, List<String> key) {
    Predicate<String> keeps =
        column -> key.stream().anyMatch(column::equalsIgnoreCase) || columns.keeps(column);
    Entity entity = write.entity();
    if (entity instanceof Entity.Rows rows) {
      entity = select(rows, keeps);
    } else if (entity instanceof Entity.Update update) {
      requireKept(update.where(), keeps);
      Row set = new RowProjection(update.set().names(), keeps).apply(update.set());
      if (set.size() == 0) {
        return List.of();
      }
      entity = new Entity.Update(set, update.where());
    } else if (entity instanceof Entity.Where where) {
      requireKept(where.condition(), keeps);
    } else if (columns.concernsTable()) {
      throw new BadRecordException(
          "an sql template could write the columns that columns.include or columns.exclude leave"
              + " out of this table");
    }
    return List.of(WriteMapper.changed(write, write.action(), entity));
  }

  private static Entity select(Entity.Rows rows, Predicate<String> keeps) {
    List<String> names = rows.columns();
    List<Integer> kept =
        IntStream.range(0, names.size()).filter(at -> keeps.test(names.get(at))).boxed().toList();
    if (kept.isEmpty()) {
      throw new BadRecordException("the sink leaves out every column that the rows have");
    }
    List<Value> cells = new ArrayList<>(kept.size() * rows.count());
    for (int n = 0; n < rows.count(); n++) {
      List<Value> row = rows.row(n);
      kept.forEach(at -> cells.add(row.get(at)));
    }
    return new Entity.Rows(kept.stream().map(names::get).toList(), cells);
  }

  private static void requireKept(Condition condition, Predicate<String> keeps) {
    if (condition instanceof Condition.And and) {
      and.parts().forEach(part -> requireKept(part, keeps));
    } else if (condition instanceof Condition.Or or) {
      or.parts().forEach(part -> requireKept(part, keeps));
    } else if (condition instanceof Condition.Not not) {
      requireKept(not.part(), keeps);
    } else if (condition instanceof Condition.Comparison comparison
        && !keeps.test(comparison.column())) {
      throw new BadRecordException(
          "the condition reads %s, which columns.include or columns.exclude leave out of the copy"
              .formatted(quote(comparison.column())));
    }
  }
}
