package io.distributary.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.definition.Index;
import io.distributary.jdbc.definition.Index.Kind;
import io.distributary.jdbc.definition.Index.Part;
import io.distributary.jdbc.definition.SqlText;
import io.distributary.mysql.session.ReplicaConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a copy its source's secondary indexes. None is unique, since a dataset reorders writes
 * between rows. Each has a comment with a digest of its definition, and any other is the user's.
 */
final class CopyIndexes {
  private static final Logger log = LoggerFactory.getLogger(CopyIndexes.class);
  private static final String MARK = "'distributary ";
  private static final String SOURCE_PRIMARY = "source_primary";

  /** InnoDB takes a column of this name for its own, and wants it to rise with each write. */
  private static final String FULLTEXT_COUNTER = "FTS_DOC_ID";

  private record WantedIndex(Index index, String definition, String comment) {
    String add() {
      return "ADD " + definition + " COMMENT " + comment;
    }
  }

  private final ReplicaConnection connection;
  private final PresentTable present;
  private final Map<String, WantedIndex> wanted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<WantedIndex> inOrder = new ArrayList<>();

  /** An expression can fail for another writer's row, so only a table's owner has it indexed. */
  CopyIndexes(
      ReplicaConnection connection, PresentTable present, SourceTable source, boolean owned) {
    this.connection = connection;
    this.present = present;
    for (Index given : source.indexes()) {
      boolean isUsable =
          isFunctional(given)
              ? owned && source.computesAlike() && hasSafeExpressions(given)
              : given.kind() != Kind.FULLTEXT || present.column(FULLTEXT_COUNTER).isEmpty();
      if (isUsable && !given.parts().isEmpty() && !KeyShape.isOn(source.key(), given)) {
        WantedIndex index = wantedFor(given.notUnique(), source.charsets());
        wanted.put(index.index().name(), index);
        inOrder.add(index);
      }
    }
  }

  static List<Index> ownOf(PresentTable table) {
    return table.indexes().stream()
        .filter(index -> table.commentOf(index).startsWith(MARK))
        .toList();
  }

  static String drop(Index index) {
    return "DROP KEY " + Sql.quote(index.name());
  }

  /** For an empty table, since a server builds an index faster than it fills one. */
  void dropAll() throws SQLException {
    alter(ownOf(present).stream().map(CopyIndexes::drop).toList());
  }

  /**
   * Returns false if rows were in the way of an index, so that a later try may succeed.
   *
   * @param dropsObsolete whether no one else can want the indexes that this source lacks
   */
  boolean update(boolean dropsObsolete, boolean builds) throws SQLException {
    Predicate<Index> goes = index -> isObsolete(index) && (dropsObsolete || isFunctional(index));
    List<Index> going = ownOf(present).stream().filter(goes).toList();
    List<String> drops = going.stream().map(CopyIndexes::drop).toList();
    List<WantedIndex> missing = new ArrayList<>(builds ? inOrder : List.of());
    present.indexes().stream()
        .filter(index -> !going.contains(index))
        .forEach(index -> missing.remove(wanted.get(index.name())));
    // One statement reads the table once for all indexes, but takes one full-text index at most.
    List<WantedIndex> together =
        missing.stream().filter(each -> each.index().kind() != Kind.FULLTEXT).toList();
    List<String> clauses = new ArrayList<>(drops);
    together.forEach(index -> clauses.add(index.add()));
    try {
      alter(clauses);
      missing.removeAll(together);
    } catch (SQLException e) {
      TableDdl.requireRefusal(e);
      alter(drops);
    }
    boolean settled = true;
    for (WantedIndex index : missing) {
      settled &= addAlone(index);
    }
    return settled;
  }

  private boolean addAlone(WantedIndex index) throws SQLException {
    try {
      alter(List.of(index.add()));
      return true;
    } catch (SQLException e) {
      TableDdl.requireRefusal(e);
      log.warn(
          "{} goes without the index {}: {}",
          present.table().name(),
          index.index().name(),
          SqlFailure.of(e).message());
      return !TableDdl.blamesRows(e);
    }
  }

  private void alter(List<String> clauses) throws SQLException {
    TableDdl.alter(connection, present.table().name(), clauses, true);
  }

  private boolean isObsolete(Index own) {
    WantedIndex same = wanted.get(own.name());
    return same == null || !same.comment().equals(present.commentOf(own));
  }

  private WantedIndex wantedFor(Index given, ServerCharsets charsets) {
    List<Part> parts =
        given.kind() == Kind.PLAIN
            ? IndexParts.fitted(given.parts(), present.columns(), charsets, IndexParts.ENTRY_BYTES)
            : given.parts().stream().map(part -> part.withLength(0)).toList();
    Index index =
        given.with(given.name().equals(Index.PRIMARY) ? SOURCE_PRIMARY : given.name(), parts);
    String definition = definitionOf(index, connection.server());
    String digest = UUID.nameUUIDFromBytes(definition.getBytes(UTF_8)).toString();
    return new WantedIndex(
        index, definition, MARK + digest.substring(0, digest.indexOf('-')) + "'");
  }

  private static String definitionOf(Index index, ServerInfo server) {
    String parser = index.parser();
    // The parsers that MySQL comes with are not MariaDB's.
    boolean hasParser = parser != null && !(server.mariaDb() && parser.matches("ngram|mecab"));
    return (index.kind() == Kind.PLAIN ? "" : index.kind() + " ")
        + "KEY %s (%s)".formatted(Sql.quote(index.name()), IndexParts.sql(index.parts()))
        + (hasParser ? " WITH PARSER " + Sql.quote(String.valueOf(parser)) : "")
        + (!index.invisible() ? "" : server.mariaDb() ? " /*M!100600 IGNORED */" : " INVISIBLE");
  }

  private static boolean isFunctional(Index index) {
    return index.parts().stream().anyMatch(part -> part.expression() != null);
  }

  private static boolean hasSafeExpressions(Index index) {
    return index.parts().stream()
        .allMatch(part -> part.expression() == null || SqlText.isSelfContained(part.expression()));
  }
}
