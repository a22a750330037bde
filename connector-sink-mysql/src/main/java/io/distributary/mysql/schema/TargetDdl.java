package io.distributary.mysql.schema;

import static io.distributary.mysql.table.Locations.tableOf;

import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.Staging;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.ReplicaSession;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.mysql.table.Locations;
import io.distributary.mysql.table.TableCache;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Creates and alters targets, each as its kind of table needs. Not within a transaction. */
public final class TargetDdl {
  private final ReplicaSession session;
  private final Locations locations;
  private final TableSchemas tableSchemas;
  private final CopySchemas copySchemas;
  private final StagingSchemas stagingSchemas;

  public TargetDdl(
      ReplicaSession session,
      Locations locations,
      TableCache tables,
      TableIdentities identities,
      String stateDb) {
    this.session = session;
    this.locations = locations;
    this.tableSchemas = new TableSchemas(tables, identities);
    this.copySchemas = new CopySchemas(tables, identities, tableSchemas, stateDb);
    this.stagingSchemas = new StagingSchemas(tables, identities);
  }

  public void define(Target target, Entity schema, @Nullable Dataset dataset) {
    run(
        target,
        dataset,
        connection -> {
          if (target.holds() == StoreKind.MYSQL && schema instanceof Entity.TableSchema table) {
            tableSchemas.define(connection, tableOf(target), table, dataset);
          } else if (schema instanceof Entity.IndexSchema index) {
            stagingSchemas.define(connection, tableOf(target), index);
          } else {
            ensureStaging(connection, target);
          }
        });
  }

  public void follow(Target target, Entity schema, DatasetPartition partition) {
    if (target.holds() == StoreKind.MYSQL && schema instanceof Entity.TableSchema table) {
      run(
          target,
          partition.dataset(),
          connection -> copySchemas.follow(connection, tableOf(target), table, partition));
    } else {
      define(target, schema, partition.dataset());
    }
  }

  public void complete(Target target, DatasetPartition partition) {
    run(
        target,
        partition.dataset(),
        connection -> copySchemas.complete(connection, tableOf(target), partition));
  }

  public void ensureStaging(ReplicaConnection connection, Target target) throws SQLException {
    stagingSchemas.ensureExists(connection, tableOf(target), stagingFormat(target));
  }

  /** Readies the staging tables among the targets that these writes put sets into. */
  public void allowSets(ReplicaConnection connection, List<Write> writes, Set<Target> targets)
      throws SQLException {
    for (Target target : StagingSchemas.gettingSets(writes, targets)) {
      stagingSchemas.allowSets(connection, tableOf(target), stagingFormat(target));
    }
  }

  private Staging stagingFormat(Target target) {
    return new Staging(target.holds(), locations.redisDbOf(target), "");
  }

  private void run(Target target, @Nullable Dataset dataset, ReplicaSession.Action ddl) {
    try {
      session.run(
          "create or alter " + target,
          connection -> {
            try {
              ddl.on(connection);
            } catch (SQLException e) {
              // No lock keeps a table between the look at it and its ALTER.
              if (SqlFailure.isMissingTable(e)) {
                throw new StaleStateException(target + " has been dropped");
              }
              throw e;
            }
          });
    } catch (BadRecordException e) {
      if (dataset == null) {
        throw e;
      }
      // To pass over the schema would be to dead-letter or misread every row that follows.
      throw new ConnectException(
          "Cannot copy the dataset " + dataset.name() + ": " + e.getMessage());
    }
  }
}
