package io.distributary.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.table.TableCache;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Value;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Creates staging tables, and keeps the mappings and settings of the index that one stands for. */
public final class StagingSchemas {
  private static final String DOCUMENTS =
      Staging.ID
          + " VARCHAR(512) %s NOT NULL PRIMARY KEY, "
          + Staging.DOCUMENT
          + " LONGTEXT NOT NULL";

  // 768 characters fill an InnoDB index entry.
  private static final String REDIS_KEYS =
      "%s VARCHAR(768) %%s NOT NULL PRIMARY KEY, `%s` ENUM('%s','%s') NOT NULL,"
              .formatted(Staging.KEY, Staging.TYPE, Staging.STRING, Staging.HASH)
          + " `%1$s` LONGTEXT NOT NULL, %2$s BIGINT NULL, KEY (%2$s)"
              .formatted(Staging.VALUE, Staging.EXPIRE_AT);

  private static final String SCHEMAS =
      "digest CHAR(36) CHARACTER SET ascii NOT NULL PRIMARY KEY, definition LONGTEXT NOT NULL";

  private final TableCache tables;
  private final TableIdentities identities;

  public StagingSchemas(TableCache tables, TableIdentities identities) {
    this.tables = tables;
    this.identities = identities;
  }

  /** Outside a transaction. Returns the format that the table has. */
  public Staging ensureExists(ReplicaConnection connection, TableName name, Staging format)
      throws SQLException {
    Optional<Table> table = tables.current(connection, name);
    if (table.isEmpty()) {
      identities.requireUnknown(name);
      String body = format.holds() == StoreKind.REDIS ? REDIS_KEYS : DOCUMENTS;
      body = body.formatted(WantedTable.exactCollation(connection.server()));
      connection.create(name.db(), WantedTable.create(name, body, format.comment()));
      table = tables.current(connection, name);
    }
    Table found = table.orElseThrow(() -> new StaleStateException(name + " has been dropped"));
    found.requireHolds(format.holds());
    return found.staging().orElseThrow();
  }

  /** Those of the writes' targets that get a member of a set or sorted set. */
  public static Set<Target> gettingSets(List<Write> writes, Set<Target> targets) {
    if (targets.stream().noneMatch(target -> target.holds() == StoreKind.REDIS)) {
      return Set.of();
    }
    return writes.stream()
        .filter(write -> write.action() == Action.SADD || write.action() == Action.ZADD)
        .map(Write::target)
        .collect(Collectors.toSet());
  }

  /** Outside a transaction. Values added at an ENUM's end leave the rows as they are. */
  public void allowSets(ReplicaConnection connection, TableName name, Staging format)
      throws SQLException {
    Staging found = tables.current(connection, name).flatMap(Table::staging).orElse(null);
    if (found != null && found.holds() == StoreKind.REDIS && !found.takesSets()) {
      String comment = new Staging(StoreKind.REDIS, format.redisDb(), "", true).comment();
      connection.execute(
          "ALTER TABLE %s MODIFY `%s` ENUM('%s','%s','%s','%s') NOT NULL, %s"
              .formatted(
                  name.quoted(),
                  Staging.TYPE,
                  Staging.STRING,
                  Staging.HASH,
                  Staging.SET,
                  Staging.ZSET,
                  WantedTable.comment(comment)));
    }
  }

  /** Adds what is missing, as the index would. */
  public void define(ReplicaConnection connection, TableName name, Entity.IndexSchema schema)
      throws SQLException {
    DdlLock.holding(
        connection,
        name,
        locked -> {
          Staging format = ensureExists(connection, name, new Staging(StoreKind.ES, 0, ""));
          Value stored = json((Entity.IndexSchema) format.schema(connection.jdbc(), name.db()));
          Value merged = merge(stored, json(schema), "");
          if (!merged.equals(stored)) {
            store(connection, name, merged.json());
          }
        });
  }

  private static void store(ReplicaConnection connection, TableName name, String definition)
      throws SQLException {
    TableName schemas = new TableName(name.db(), Staging.SCHEMAS);
    String digest = UUID.nameUUIDFromBytes(definition.getBytes(UTF_8)).toString();
    connection.create(
        name.db(), WantedTable.create(schemas, SCHEMAS, "distributary index schemas v1"));
    connection.execute(
        "REPLACE INTO %s VALUES ('%s',%s)"
            .formatted(schemas.quoted(), digest, Sql.text(definition)));
    String comment = new Staging(StoreKind.ES, 0, digest).comment();
    connection.execute("ALTER TABLE " + name.quoted() + " " + WantedTable.comment(comment));
  }

  private static Value json(Entity.IndexSchema schema) {
    Map<String, @Nullable Value> parts = new LinkedHashMap<>();
    parts.put("mappings", schema.mappings());
    parts.put("settings", schema.settings());
    parts.values().removeIf(part -> part == null);
    return Value.of(parts);
  }

  /** A later value wins, but a field keeps its type, as in an index. */
  private static Value merge(Value stored, Value added, String path) {
    boolean objects = stored.kind() == Value.Kind.OBJECT && added.kind() == Value.Kind.OBJECT;
    if (!objects) {
      if (path.startsWith(".mappings") && path.endsWith(".type") && !stored.equals(added)) {
        throw new BadRecordException(
            "an index cannot change " + BadRecordException.quote(path.substring(1)));
      }
      return added;
    }
    Map<String, Value> fields = stored.row().toMap();
    added
        .row()
        .toMap()
        .forEach(
            (field, value) ->
                fields.merge(field, value, (old, now) -> merge(old, now, path + "." + field)));
    Value merged = Value.of(fields);
    return fields.equals(stored.row().toMap()) ? stored : merged;
  }
}
