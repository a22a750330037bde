package io.distributary.mysql.schema;

import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.state.FollowedSchemas;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.sink.store.Dataset;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition's turn at bringing a copy as near to its source's definition as is safe now. */
final class CopyFitting {
  private static final Logger log = LoggerFactory.getLogger(CopyFitting.class);

  /**
   * How the dataset stands with the table.
   *
   * @param owned whether nothing else writes to it
   * @param agreed whether all the partitions have reached this schema
   * @param filled whether, besides, none of them is on its first snapshot
   * @param filling whether this one is
   */
  record Standing(
      boolean onePartition, boolean owned, boolean agreed, boolean filled, boolean filling) {
    boolean inOrder() {
      return onePartition && owned;
    }

    boolean isExact() {
      return owned && agreed;
    }
  }

  private final ReplicaConnection connection;
  private final CopyTable copy;
  private final SourceTable source;
  private final FollowedSchemas followed;
  private final Dataset dataset;
  private final Standing standing;

  CopyFitting(
      ReplicaConnection connection,
      CopyTable copy,
      SourceTable source,
      FollowedSchemas followed,
      Dataset dataset,
      Standing standing) {
    this.connection = connection;
    this.copy = copy;
    this.source = source;
    this.followed = followed;
    this.dataset = dataset;
    this.standing = standing;
  }

  /**
   * Returns false if rows were in the way of some part, so that a later try may succeed.
   *
   * @param afterSnapshot whether the schema's rows are in, so that nothing would bring them again
   */
  boolean run(boolean isMissing, boolean afterSnapshot, TableIdentities identities)
      throws SQLException {
    boolean settled = isMissing ? create() : alterColumns(afterSnapshot, identities);
    CopyIndexes indexes = new CopyIndexes(connection, copy.present(), source, standing.owned());
    if (standing.filling() && standing.owned() && isEmpty()) {
      indexes.dropAll();
      return settled;
    }
    return indexes.update(standing.isExact(), standing.filled()) && settled;
  }

  private boolean create() throws SQLException {
    copy.create(Alterations.mark(dataset));
    return alterExactly(columns(true));
  }

  private boolean alterColumns(boolean afterSnapshot, TableIdentities identities)
      throws SQLException {
    String comment = copy.present().table().description().comment();
    // With several partitions, some would still be sending rows of the old shape.
    boolean mayReshape =
        !afterSnapshot
            && standing.onePartition()
            && (standing.owned() || comment.equals(Alterations.mark(dataset)));
    boolean hasKey = columns(mayReshape).hasKey();
    if (!hasKey && !mayReshape) {
      throw TableSchemas.otherKey(name(), source.key());
    }
    try {
      if (standing.isExact() && alterExactly(columns(mayReshape))) {
        return true;
      }
      CopyColumns columns = columns(mayReshape);
      if (!standing.owned()) {
        copy.setAside(columns.ofAnotherKind());
        columns = columns(mayReshape);
      }
      List<String> key = hasKey ? copy.present().key().names() : source.key();
      return copy.alterTo(columns.loose(), key, columns.ofAnotherKind()) && !standing.isExact();
    } catch (SQLException e) {
      TableDdl.requireRefusal(e);
      if (!mayReshape || (hasKey && e.getErrorCode() != SqlFailure.DUPLICATE_KEY)) {
        throw e;
      }
      TableDdl.moveAside(connection, name(), identities);
      return create();
    }
  }

  /** False if it has been refused, wholly or for the sake of some rows. */
  private boolean alterExactly(CopyColumns columns) throws SQLException {
    try {
      boolean settled = copy.alterTo(columns.exact(), source.key(), columns.ofAnotherKind());
      followed.keepOnly(dataset, source.columns().stream().map(ColumnShape::name).toList());
      return settled;
    } catch (SQLException e) {
      TableDdl.requireRefusal(e);
      log.warn(
          "{} cannot be defined just as its source is: {}", name(), SqlFailure.of(e).message());
      return false;
    }
  }

  private CopyColumns columns(boolean mayReshape) throws SQLException {
    return new CopyColumns(copy.present(), source, followed::cameFromSource, mayReshape);
  }

  private boolean isEmpty() throws SQLException {
    return !TableIdentities.hasRows(connection, List.of(name())).containsValue(true);
  }

  private TableName name() {
    return copy.name();
  }
}
