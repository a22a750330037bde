package io.distributary.mysql.schema;

import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.SessionMode;
import io.distributary.mysql.state.FollowedSchemas;
import io.distributary.mysql.state.StateTable;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.table.TableCache;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the tables that the sink creates for datasets defined as their sources are.
 *
 * <p>Invariant: a table takes the rows of every schema that some partition is at. Partitions reach
 * a schema at different times, and merged datasets have different ones, so a schema first only
 * loosens the table. It becomes exactly the source's once all partitions of a dataset that owns it
 * alone have reached the same schema. Indexes wait until none of them is on its first snapshot.
 */
public final class CopySchemas {
  private static final Logger log = LoggerFactory.getLogger(CopySchemas.class);

  private final TableCache tables;
  private final TableIdentities identities;
  private final TableSchemas plainSchemas;
  private final StateTable replicaState;
  private final StateTable followedState;
  private @Nullable ServerCharsets charsets;

  public CopySchemas(
      TableCache tables, TableIdentities identities, TableSchemas plainSchemas, String stateDb) {
    this.tables = tables;
    this.identities = identities;
    this.plainSchemas = plainSchemas;
    this.replicaState = new StateTable(stateDb, StateTable.Kind.REPLICA);
    this.followedState = new StateTable(stateDb, StateTable.Kind.FOLLOWED_SCHEMAS);
  }

  /** Whether the sink created the table for a dataset, and its user has not taken it over. */
  public static boolean isCopy(Table table) {
    return Alterations.isOfSomeDataset(table.description().comment());
  }

  /** Throws BadRecordException if the schema cannot be used. */
  public void follow(
      ReplicaConnection connection,
      TableName name,
      Entity.TableSchema schema,
      DatasetPartition partition)
      throws SQLException {
    Optional<Table> table = tables.current(connection, name);
    // The first release's messages have no definition.
    boolean isDefined =
        schema.definition() != null
            || (table.isPresent()
                && !FollowedSchemas.read(connection, followedState, name).isEmpty());
    if (isDefined && table.map(CopySchemas::isCopy).orElse(true)) {
      DdlLock.holding(connection, name, locked -> fit(connection, name, schema, partition, false));
    } else {
      plainSchemas.define(connection, name, schema, partition.dataset());
    }
  }

  /** For when the partition has written a snapshot's last row. */
  public void complete(ReplicaConnection connection, TableName name, DatasetPartition partition)
      throws SQLException {
    Optional<Entity.TableSchema> schema =
        FollowedSchemas.read(connection, followedState, name).schemaOf(partition);
    if (schema.isPresent()
        && tables.current(connection, name).filter(CopySchemas::isCopy).isPresent()) {
      DdlLock.holding(
          connection, name, locked -> fit(connection, name, schema.get(), partition, true));
    }
  }

  private void fit(
      ReplicaConnection connection,
      TableName name,
      Entity.TableSchema schema,
      DatasetPartition partition,
      boolean afterSnapshot)
      throws SQLException {
    boolean filling = partition.filling() && !afterSnapshot;
    List<StateChange> checks =
        Stream.concat(
                Stream.of(partition.leaseCheck()),
                Stream.ofNullable(partition.permit()).map(Permit::check))
            .toList();
    if (!replicaState.change(connection, checks)) {
      throw new StaleStateException(
          "The state in " + replicaState.name() + " was changed or deleted");
    }
    Table table = tables.current(connection, name).orElse(null);
    Dataset dataset = partition.dataset();
    if (table == null) {
      identities.requireUnknown(name);
    } else if (isCopy(table)) {
      table.requireHolds(StoreKind.MYSQL);
    } else {
      plainSchemas.define(connection, name, schema, dataset);
      return;
    }
    FollowedSchemas followed =
        table == null
            ? new FollowedSchemas(followedState, name)
            : FollowedSchemas.read(connection, followedState, name);
    String digest = followed.reach(partition, schema, filling);
    followed.save(connection);
    boolean owned = partition.permit() != null && schema.definition() != null;
    boolean agreed = followed.haveAllReached(dataset, digest);
    CopyFitting.Standing standing =
        new CopyFitting.Standing(
            dataset.partitions() == 1,
            owned,
            agreed,
            agreed && followed.areAllFilled(dataset),
            filling);
    if (table != null && followed.isFitted(digest, standing, table.definition())) {
      return;
    }
    SourceTable source = new SourceTable(schema, charsetsOf(connection));
    CopyTable copy = new CopyTable(connection, tables, name, source, standing.inOrder());
    try {
      connection.use(SessionMode.COPY_DDL);
      if (new CopyFitting(connection, copy, source, followed, dataset, standing)
          .run(table == null, afterSnapshot, identities)) {
        followed.noteFitted(digest, standing, copy.present().table().definition());
      }
      connection.use(SessionMode.STRICT);
      followed.save(connection);
    } catch (SQLException e) {
      if (table == null || !SqlFailure.of(e).isAccessDenied()) {
        TableDdl.requireRefusal(e);
        throw TableDdl.refusal(name, e);
      }
      // A user may revoke ALTER from a table that takes its rows.
      plainSchemas.define(connection, name, schema, dataset);
      log.warn("{} stays defined as it is: {}", name, SqlFailure.of(e).message());
    }
  }

  private ServerCharsets charsetsOf(ReplicaConnection connection) throws SQLException {
    if (charsets == null || !charsets.server().equals(connection.server())) {
      charsets = new ServerCharsets(connection);
    }
    return charsets;
  }
}
