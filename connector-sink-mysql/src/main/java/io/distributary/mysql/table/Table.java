package io.distributary.mysql.table;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.value.Binder;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Value;
import io.distributary.sink.store.TargetColumns;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** A target table as it was defined at one moment. */
public final class Table {
  private static final Pattern OTHER_CHECK =
      Pattern.compile(" CHECK \\((?!json_valid\\(`(?:[^`]|``)++`\\)\\))");

  private final TableDescription description;
  private final String definition;
  private final boolean mayHaveTriggers;
  private final boolean referenced;
  private final Optional<Staging> staging;
  private final Map<String, Binder> binders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final PrimaryKey key;
  private final Table forDatasets;

  Table(
      TableDescription description,
      String definition,
      boolean mayHaveTriggers,
      boolean referenced) {
    this(description, definition, mayHaveTriggers, referenced, false);
  }

  private Table(
      TableDescription description,
      String definition,
      boolean mayHaveTriggers,
      boolean referenced,
      boolean forDataset) {
    this.description = description;
    this.definition = definition;
    this.mayHaveTriggers = mayHaveTriggers;
    this.referenced = referenced;
    this.staging = Staging.of(description);
    description
        .columns()
        .forEach(column -> binders.put(column.name(), Binder.of(column, forDataset)));
    this.key = new PrimaryKey(description, forDataset);
    this.forDatasets =
        forDataset ? this : new Table(description, definition, mayHaveTriggers, referenced, true);
  }

  /** The same table, with binders that also take what only a lax source server stores. */
  public Table forDatasets() {
    return forDatasets;
  }

  public boolean isForDatasets() {
    return forDatasets == this;
  }

  public TableName name() {
    return description.name();
  }

  public TableDescription description() {
    return description;
  }

  /** The server's CREATE TABLE statement. */
  public String definition() {
    return definition;
  }

  public PrimaryKey key() {
    return key;
  }

  public Optional<Staging> staging() {
    return staging;
  }

  public TargetColumns targetColumns() {
    Map<String, String> types = new HashMap<>();
    description.columns().forEach(column -> types.put(column.name(), column.type().sql()));
    return new TargetColumns(true, types, key.columns().stream().map(Column::name).toList());
  }

  /** Refuses a table that cannot take this kind of location. */
  public void requireHolds(StoreKind kind) {
    if (!description.isTransactional()) {
      throw new ConnectException(
          name()
              + (description.engine().isEmpty()
                  ? " is a view; point target.format at its table"
                  : " has the engine "
                      + description.engine()
                      + ", which cannot roll back; run ALTER TABLE ... ENGINE=InnoDB"));
    }
    if (staging.map(Staging::holds).orElse(StoreKind.MYSQL) != kind) {
      throw new BadRecordException(
          quote(name().toString())
              + (staging.isPresent()
                  ? " is a staging table for another store"
                  : " is not a staging table")
              + "; use target.format to keep the two apart");
    }
  }

  /** Whether it has no CHECK constraint but those that make a JSON column on MariaDB. */
  public boolean checksOnlyJson() {
    return !OTHER_CHECK.matcher(definition).find();
  }

  public boolean mayHaveTriggers() {
    return mayHaveTriggers;
  }

  /** Whether a write here can depend on, or change, any other table. */
  public boolean reachesOtherTables() {
    return mayHaveTriggers || referenced || !description.foreignKeys().isEmpty();
  }

  /** Whether a new row can collide with one that has another key. */
  public boolean rowsCanCollide() {
    return !key.isExact() || !description.uniqueKeys().isEmpty();
  }

  public boolean hasIndependentRows() {
    return !reachesOtherTables() && !rowsCanCollide();
  }

  public Optional<Binder> findBinder(String column) {
    return Optional.ofNullable(binders.get(column));
  }

  public Binder binder(String column) {
    Binder binder = binders.get(column);
    if (binder == null) {
      throw new BadRecordException(
          name() + " has no column " + quote(column) + "; add it, or send a schema message");
    }
    return binder;
  }

  /** The parameter that stores the value, null included. */
  public @Nullable Object stored(Binder binder, Value value, Set<String> jsonNulls) {
    if (!value.isNull()) {
      return binder.stored(value);
    }
    Column column = binder.column();
    for (String name : jsonNulls) {
      if (name.equalsIgnoreCase(column.name())) {
        return binder.stored(value);
      }
    }
    // A trigger or the counter may supply the value.
    if (!column.nullable() && !column.autoIncrement() && !mayHaveTriggers) {
      throw binder.refusal("is null, but the column is NOT NULL");
    }
    return null;
  }
}
