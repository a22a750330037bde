package io.distributary.mysql.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.PipelinedExecution;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.StatementForm;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Documents of one kind in {@code _distributary_state}. */
public final class StateTable {
  /** Who keeps a document. */
  public enum Kind {
    /** The engine: offsets, leases and ownership. */
    REPLICA,
    /** {@link TableIdentities}. */
    IDENTITY,
    /** {@link WrittenKeys}. */
    WRITTEN_KEY,
    /** {@link DisplacedKeys}. */
    DISPLACED_KEY,
    /** {@link StoredLock}. */
    NAMED_LOCK,
    /** {@link DatasetMarks}. */
    DATASET_LINK,
    /** {@link FollowedSchemas}. */
    FOLLOWED_SCHEMAS
  }

  /** How a read holds the documents that it finds, until the transaction ends. */
  public enum Lock {
    NONE(""),
    SHARED(" LOCK IN SHARE MODE"),
    EXCLUSIVE(" FOR UPDATE");

    private final String clause;

    Lock(String clause) {
      this.clause = clause;
    }
  }

  interface PageReader {
    void read(Map<String, StateDocument> page) throws SQLException;
  }

  // From 1,000 values on, MariaDB turns an IN list into a join, which may scan and lock other rows.
  private static final int MOST_IDS_IN_A_LIST = 999;
  private static final int MOST_ROWS_IN_A_STATEMENT = 1_024;
  private static final int MOST_BYTES_IN_A_STATEMENT = 4 << 20;
  // What a packet holds besides its ids and documents, and a row besides its own.
  private static final int STATEMENT_OVERHEAD = 1_024;
  private static final int ROW_OVERHEAD = 48;
  private static final int LONGEST_INLINE_DOCUMENT = 4_096;

  private final TableName name;
  private final String kind;
  private boolean knownToExist;

  public StateTable(String db, Kind kind) {
    this.name = new TableName(db, TableName.STATE_PREFIX + "_state");
    this.kind = "'" + kind.name() + "'";
  }

  public TableName name() {
    return name;
  }

  public String definition() {
    return "CREATE TABLE IF NOT EXISTS "
        + name.quoted()
        + " (kind VARCHAR(16) CHARACTER SET ascii NOT NULL, id VARBINARY(3000) NOT NULL,"
        + " revision BIGINT NOT NULL, document LONGTEXT NOT NULL, PRIMARY KEY (kind, id))"
        + " ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4";
  }

  public boolean exists(ReplicaConnection connection) throws SQLException {
    try {
      connection.select("SELECT 1 FROM " + name.quoted() + " LIMIT 0", row -> true);
      return true;
    } catch (SQLException e) {
      if (SqlFailure.isMissingTable(e)) {
        return false;
      }
      throw e;
    }
  }

  /** Not within a transaction, which DDL would commit. */
  public void ensureExists(ReplicaConnection connection) throws SQLException {
    if (!knownToExist && !exists(connection)) {
      connection.create(name.db(), definition());
    }
    knownToExist = true;
  }

  /** The documents that exist. The lock does not keep others from creating the rest. */
  public Map<String, StateDocument> read(
      ReplicaConnection connection, Collection<String> ids, Lock lock) throws SQLException {
    Map<String, StateDocument> documents = new HashMap<>();
    for (List<String> some : idLists(connection, ids)) {
      documents.putAll(select(connection, "id IN (" + String.join(",", some) + ")" + lock.clause));
    }
    return documents;
  }

  /** Reads only the prefix's range of the primary key, however many other documents there are. */
  public Map<String, StateDocument> readSome(ReplicaConnection connection, String prefix, int limit)
      throws SQLException {
    return readFrom(connection, prefix, prefix, limit);
  }

  /** Walks the prefix's documents in bounded memory. The reader may delete those that it gets. */
  void forEachPage(ReplicaConnection connection, String prefix, PageReader reader)
      throws SQLException {
    Map<String, StateDocument> page = readSome(connection, prefix, MOST_IDS_IN_A_LIST);
    while (!page.isEmpty()) {
      reader.read(page);
      String last = List.copyOf(page.keySet()).get(page.size() - 1);
      page = readFrom(connection, prefix, last + '\0', MOST_IDS_IN_A_LIST);
    }
  }

  private Map<String, StateDocument> readFrom(
      ReplicaConnection connection, String prefix, String first, int limit) throws SQLException {
    byte[] start = prefix.getBytes(UTF_8);
    byte[] beyond = Arrays.copyOf(start, start.length + 1);
    // No UTF-8 text has this byte.
    beyond[start.length] = (byte) 0xFF;
    return select(
        connection,
        "id>=%s AND id<%s ORDER BY kind,id LIMIT %s"
            .formatted(literal(first), Sql.bytes(beyond), limit));
  }

  /**
   * Compares and sets within the caller's transaction, which must roll back on false.
   *
   * @return whether every document was as expected
   */
  public boolean change(ReplicaConnection connection, List<StateChange> changes)
      throws SQLException {
    List<StateChange> compared = changes.stream().filter(StateChange::onlyCompares).toList();
    List<StateChange> made = changes.stream().filter(change -> !change.onlyCompares()).toList();
    try {
      if (!areAsExpected(connection, compared, Lock.SHARED)) {
        return false;
      }
      boolean inline = made.size() == 1 && fitsInline(made.get(0));
      return inline ? changeInline(connection, made.get(0)) : changeInBulk(connection, made);
    } catch (SQLException e) {
      if (SqlFailure.isMissingTable(e)) {
        knownToExist = false;
      } else if (e.getErrorCode() != SqlFailure.DUPLICATE_KEY) {
        throw e;
      }
      return false;
    }
  }

  private boolean areAsExpected(ReplicaConnection connection, List<StateChange> changes, Lock lock)
      throws SQLException {
    Map<String, StateDocument> stored = read(connection, idsOf(changes), lock);
    return changes.stream()
        .allMatch(change -> jsonOf(stored.get(change.id())).equals(jsonOf(change.expected())));
  }

  /** The usual batch moves one offset. This takes one round trip, and needs no transaction. */
  private boolean changeInline(ReplicaConnection connection, StateChange change)
      throws SQLException {
    StateDocument expected = change.expected();
    StateDocument next = change.replacement();
    String id = literal(change.id());
    String where =
        " WHERE kind=%s AND id=%s AND CAST(document AS BINARY)=%s"
            .formatted(kind, id, literal(jsonOf(expected).orElse("")));
    String sql;
    if (next == null) {
      sql = "DELETE FROM " + name.quoted() + where;
    } else if (expected == null) {
      sql =
          insertInto()
              + "(%s,%s,%s,%s)".formatted(kind, id, next.revision(), Sql.text(next.json()));
    } else {
      sql =
          "UPDATE %s SET revision=%s,document=%s%s"
              .formatted(name.quoted(), next.revision(), Sql.text(next.json()), where);
    }
    return Sql.update(connection.jdbc(), sql) == 1;
  }

  /** Locks and compares the documents that should exist. The primary key guards the new ones. */
  private boolean changeInBulk(ReplicaConnection connection, List<StateChange> changes)
      throws SQLException {
    List<StateChange> created = new ArrayList<>();
    List<StateChange> existing = new ArrayList<>();
    for (StateChange change : changes.stream().sorted(comparing(StateChange::id)).toList()) {
      (change.expected() == null ? created : existing).add(change);
    }
    if (!areAsExpected(connection, existing, Lock.EXCLUSIVE)) {
      return false;
    }
    insert(connection, created, "");
    overwrite(connection, existing);
    return true;
  }

  /** Makes the changes without comparing what they expect. */
  void overwrite(ReplicaConnection connection, List<StateChange> changes) throws SQLException {
    List<StateChange> sorted = changes.stream().sorted(comparing(StateChange::id)).toList();
    insert(
        connection,
        sorted.stream().filter(change -> change.replacement() != null).toList(),
        " ON DUPLICATE KEY UPDATE revision=VALUES(revision),document=VALUES(document)");
    delete(
        connection, idsOf(sorted.stream().filter(change -> change.replacement() == null).toList()));
  }

  void delete(ReplicaConnection connection, Collection<String> ids) throws SQLException {
    // With an IN list, DELETE scans a small table whatever the hints. A join looks up each id.
    for (List<String> some : idLists(connection, ids)) {
      connection.execute(
          ("DELETE %1$s FROM (SELECT NULL AS wanted UNION ALL SELECT %2$s) ids"
                  + " STRAIGHT_JOIN %1$s FORCE INDEX (PRIMARY) ON kind=%3$s AND id=wanted")
              .formatted(name.quoted(), String.join(" UNION ALL SELECT ", some), kind));
    }
  }

  /** Documents go as parameters, since a literal would take twice their room in the packet. */
  private void insert(ReplicaConnection connection, List<StateChange> changes, String onDuplicate)
      throws SQLException {
    StatementForm form =
        StatementForm.rows(insertInto(), "(" + kind + ",?,?,?)", ",", onDuplicate, 3);
    for (int from = 0; from < changes.size(); ) {
      List<@Nullable Object[]> rows = new ArrayList<>();
      long room = roomInAStatement(connection);
      while (from + rows.size() < changes.size() && rows.size() < MOST_ROWS_IN_A_STATEMENT) {
        StateChange change = changes.get(from + rows.size());
        StateDocument next = Objects.requireNonNull(change.replacement());
        byte[] id = change.id().getBytes(UTF_8);
        byte[] json = next.json().getBytes(UTF_8);
        long bytes = (long) ROW_OVERHEAD + id.length + json.length;
        requireFits(connection, bytes);
        room -= bytes;
        if (room < 0 && !rows.isEmpty()) {
          break;
        }
        rows.add(new Object[] {id, next.revision(), json});
      }
      int count = connection.statements().repeatsFor(form, rows.size());
      PipelinedExecution execution = connection.statements().request(form, rows.subList(0, count));
      execution.send();
      execution.await();
      from += count;
    }
  }

  /** The server would answer an oversized packet by hanging up, which looks like an outage. */
  private void requireFits(ReplicaConnection connection, long bytes) {
    if (bytes + STATEMENT_OVERHEAD > connection.packetBytes()) {
      throw new ConnectException(
          "Cannot keep a state of %d bytes in %s; raise the server's max_allowed_packet"
              .formatted(bytes, name));
    }
  }

  private Map<String, StateDocument> select(ReplicaConnection connection, String condition)
      throws SQLException {
    Map<String, StateDocument> documents = new LinkedHashMap<>();
    try {
      connection
          .select(
              "SELECT id,revision,document" + fromWhere() + condition,
              row ->
                  Map.entry(
                      new String(row.getBytes(1), UTF_8),
                      new StateDocument(row.getLong(2), row.getString(3))))
          .forEach(found -> documents.put(found.getKey(), found.getValue()));
    } catch (SQLException e) {
      if (!SqlFailure.isMissingTable(e)) {
        throw e;
      }
      knownToExist = false;
    }
    return documents;
  }

  /**
   * Makes the server read just the ids' ranges of the index. Without the hint, or given {@code
   * kind=}, it may scan other documents too, and wait for other tasks' locks on them.
   */
  private String fromWhere() {
    return " FROM "
        + name.quoted()
        + " FORCE INDEX (PRIMARY) WHERE kind>="
        + kind
        + " AND kind<="
        + kind
        + " AND ";
  }

  private String insertInto() {
    return "INSERT INTO " + name.quoted() + " (kind,id,revision,document) VALUES ";
  }

  /** Lists of literals that each fit a packet, sorted so that all tasks lock in one order. */
  private static List<List<String>> idLists(ReplicaConnection connection, Collection<String> ids) {
    List<List<String>> lists = new ArrayList<>();
    List<String> list = new ArrayList<>();
    long room = 0;
    for (String id : new TreeSet<>(ids)) {
      String literal = literal(id);
      if (room < literal.length() || list.size() == MOST_IDS_IN_A_LIST) {
        list = new ArrayList<>();
        lists.add(list);
        room = roomInAStatement(connection);
      }
      list.add(literal);
      room -= literal.length() + ROW_OVERHEAD;
    }
    return lists;
  }

  private static long roomInAStatement(ReplicaConnection connection) {
    return Math.min(MOST_BYTES_IN_A_STATEMENT, connection.packetBytes() - STATEMENT_OVERHEAD);
  }

  private static boolean fitsInline(StateChange change) {
    return Stream.of(jsonOf(change.expected()), jsonOf(change.replacement()))
        .flatMap(Optional::stream)
        .allMatch(json -> json.length() <= LONGEST_INLINE_DOCUMENT);
  }

  private static List<String> idsOf(List<StateChange> changes) {
    return changes.stream().map(StateChange::id).toList();
  }

  private static Optional<String> jsonOf(@Nullable StateDocument document) {
    return Optional.ofNullable(document).map(StateDocument::json);
  }

  private static String literal(String text) {
    return Sql.bytes(text.getBytes(UTF_8));
  }
}
