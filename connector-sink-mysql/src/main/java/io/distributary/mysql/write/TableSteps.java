package io.distributary.mysql.write;

import io.distributary.jdbc.Column;
import io.distributary.mysql.session.StatementForm;
import io.distributary.mysql.table.PrimaryKey;
import io.distributary.mysql.table.Table;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns one batch's writes to a table into steps, working out each shape of row once. */
final class TableSteps {
  private static final Value NO_BYTES = Value.of("");

  private record Shape(Action action, List<String> fields) {}

  private record Plan(Shape shape, ColumnLayout layout, StatementForm form) {}

  private final Table table;
  private final PrimaryKey key;
  private final StatementForm deleteByKey;
  private final Map<Shape, Plan> plans = new HashMap<>();
  private final boolean hasLossyText;
  private final List<Column> geometries;
  private @Nullable Plan last;

  TableSteps(Table table) {
    this.table = table;
    this.key = table.key();
    this.deleteByKey = ActionForms.deleteByKey(table);
    List<Column> columns = table.description().columns();
    this.hasLossyText = columns.stream().anyMatch(Column::hasLossyText);
    this.geometries =
        columns.stream().filter(column -> column.type().family() == Family.SPATIAL).toList();
  }

  Table table() {
    return table;
  }

  /** What must come before the write's own step, or null. See {@link #rowToPut}. */
  @Nullable WriteStep before(Write write) {
    return !geometries.isEmpty()
            && write.action() == Action.PUT
            && write.entity() instanceof Row row
            && rowToPut(write, row).size() < row.size()
        ? delete(write, Objects.requireNonNull(write.key()))
        : null;
  }

  /** Null if there is nothing to do. Throws BadRecordException. */
  @Nullable WriteStep of(Write write) {
    Entity entity = write.entity();
    if (entity instanceof Entity.Rows rows) {
      return insert(write, rows);
    }
    if (entity instanceof Entity.Update update) {
      return update(write, update);
    }
    if (entity instanceof Entity.Where delete) {
      WhereClause where = new WhereClause(table, delete.condition());
      StatementForm form = ActionForms.delete(table, where.sql(), where.parameters().size());
      return WriteStep.of(write, form, where.parameters().toArray());
    }
    Key rowKey = Objects.requireNonNull(write.key());
    if (entity instanceof Row row) {
      return write.action() == Action.PUT
          ? put(write, rowKey, rowToPut(write, row))
          : patch(write, rowKey, row);
    }
    return delete(write, rowKey);
  }

  /**
   * The row that a put stores. MariaDB fills a new geometry column that is NOT NULL with values of
   * no bytes, which it takes from no statement: only a lax insert that leaves the column out makes
   * one. So a dataset's put of another row than its own must follow a delete.
   */
  Row rowToPut(Write write, Row row) {
    if (geometries.isEmpty() || write.dataset() == null) {
      return row;
    }
    List<String> empty =
        Column.names(geometries).stream().filter(name -> NO_BYTES.equals(row.get(name))).toList();
    if (empty.isEmpty()) {
      return row;
    }
    Map<String, Value> fields = row.toMap();
    empty.forEach(fields::remove);
    return Row.of(List.copyOf(fields.keySet()), List.copyOf(fields.values()))
        .withExact(row.exact());
  }

  /** One for each of {@link #columnsOfPut}. */
  @Nullable Object[] parametersOfPut(Write write, Key rowKey, Row row) {
    if (key.columns().isEmpty()) {
      throw new BadRecordException(
          table.name() + " has no primary key; add one, or use actions that take no key");
    }
    Plan plan = plan(Action.PUT, row.names());
    @Nullable Object[] parameters = new Object[plan.form().width()];
    key.bind(rowKey, parameters, 0);
    plan.layout().requireAgreement(rowKey, row);
    plan.layout().bind(row::value, write.jsonNulls(), parameters, key.columns().size());
    if (row.exact() != null) {
      plan.layout().bindExact(row, row.exact(), parameters, key.columns().size());
    }
    return parameters;
  }

  private WriteStep put(Write write, Key rowKey, Row row) {
    @Nullable Object[] parameters = parametersOfPut(write, rowKey, row);
    return step(write, plan(Action.PUT, row.names()).form(), parameters);
  }

  WriteStep delete(Write write, Key rowKey) {
    @Nullable Object[] parameters = new Object[key.matchWidth()];
    key.bindMatch(rowKey, parameters, 0);
    return step(write, deleteByKey, parameters);
  }

  private WriteStep step(Write write, StatementForm form, @Nullable Object[] parameters) {
    return hasLossyText
        ? WriteStep.withStoredText(write, form, parameters)
        : WriteStep.of(write, form, parameters);
  }

  /** The columns whose parameters a put of such a row binds, in order. */
  List<Column> columnsOfPut(Row row) {
    return withKey(plan(Action.PUT, row.names()).layout());
  }

  private @Nullable WriteStep patch(Write write, Key rowKey, Row row) {
    Plan plan = plan(Action.PATCH, row.names());
    @Nullable Object[] parameters = new Object[plan.form().width()];
    key.bindMatch(rowKey, parameters, plan.layout().width());
    plan.layout().requireAgreement(rowKey, row);
    plan.layout().bind(row::value, write.jsonNulls(), parameters, 0);
    return plan.layout().width() == 0 ? null : step(write, plan.form(), parameters);
  }

  private @Nullable WriteStep insert(Write write, Entity.Rows rows) {
    Plan plan = plan(write.action(), rows.columns());
    List<@Nullable Object[]> bound = new ArrayList<>(rows.count());
    for (int i = 0; i < rows.count(); i++) {
      @Nullable Object[] parameters = new Object[plan.form().width()];
      plan.layout().bind(rows.row(i)::get, write.jsonNulls(), parameters, 0);
      bound.add(parameters);
    }
    return bound.isEmpty() ? null : new WriteStep(write, plan.form(), bound);
  }

  private WriteStep update(Write write, Entity.Update update) {
    ColumnLayout layout = new ColumnLayout(table, update.set().names(), false);
    if (layout.width() < update.set().size()) {
      throw new BadRecordException("a generated column takes no value");
    }
    WhereClause where = new WhereClause(table, update.where());
    StatementForm form =
        ActionForms.update(table, layout.columns(), where.sql(), where.parameters().size());
    @Nullable Object[] parameters = new Object[form.width()];
    layout.bind(update.set()::value, write.jsonNulls(), parameters, 0);
    for (int i = layout.width(); i < parameters.length; i++) {
      parameters[i] = where.parameters().get(i - layout.width());
    }
    return WriteStep.of(write, form, parameters);
  }

  private Plan plan(Action action, List<String> fields) {
    if (last == null || last.shape().action() != action || !last.shape().fields().equals(fields)) {
      last = plans.computeIfAbsent(new Shape(action, fields), this::newPlan);
    }
    return last;
  }

  private Plan newPlan(Shape shape) {
    Action action = shape.action();
    ColumnLayout layout =
        new ColumnLayout(table, shape.fields(), action == Action.PUT || action == Action.PATCH);
    StatementForm form =
        switch (action) {
          case PUT -> ActionForms.upsert(table, withKey(layout));
          case PATCH -> ActionForms.update(table, layout.columns(), key.match(), key.matchWidth());
          default ->
              ActionForms.insert(action.text().toUpperCase(Locale.ROOT), table, layout.columns());
        };
    return new Plan(shape, layout, form);
  }

  private List<Column> withKey(ColumnLayout layout) {
    return Stream.concat(key.columns().stream(), layout.columns().stream()).toList();
  }
}
