package io.distributary.mysql.write;

import io.distributary.jdbc.SqlFailure;
import io.distributary.mysql.session.PipelinedExecution;
import io.distributary.mysql.session.PreparedStatements;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.SessionMode;
import io.distributary.mysql.session.StatementForm;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends steps within a transaction, many in a statement. A statement that meets a bad row is undone
 * and halved, so that each step succeeds or fails just as it would have alone.
 *
 * <p>Each statement is built while the server works on the one before, so the connection is busy
 * until {@link #settle}.
 */
final class StatementSender {
  private static final int MOST_ROWS = 512;
  private static final int MOST_STATEMENTS_IN_A_BLOCK = 32;
  private static final int MOST_PLACEHOLDERS = 8_192;
  private static final int MOST_BYTES = 1 << 20;
  private static final int PACKET_HEADROOM = 128;

  private record Sent(List<WriteStep> steps, PipelinedExecution execution) {}

  private final ReplicaConnection connection;
  private final Evictions evictions;
  private final LaxRetry laxRetry;
  private final long bytesPerStatement;
  private final List<Rejection> rejections = new ArrayList<>();
  private int placeholdersPerStatement;
  private @Nullable Sent unanswered;

  StatementSender(ReplicaConnection connection, Evictions evictions, LaxRetry laxRetry) {
    this.laxRetry = laxRetry;
    this.evictions = evictions;
    this.connection = connection;
    this.bytesPerStatement = Math.min(MOST_BYTES, connection.packetBytes() - PACKET_HEADROOM);
  }

  /** Complete once all is settled. */
  List<Rejection> rejections() {
    return rejections;
  }

  /** The steps of a group share a form, and all or none belong to a dataset. */
  void send(List<List<WriteStep>> groups) throws SQLException {
    // Statements are kept small enough for every size of every form to stay in the cache.
    int forms = (int) groups.stream().map(group -> group.get(0).form()).distinct().count();
    placeholdersPerStatement =
        Math.min(MOST_PLACEHOLDERS, PreparedStatements.PLACEHOLDER_BUDGET / (2 * forms + 1));
    for (List<WriteStep> group : groups) {
      sendGroup(group);
    }
  }

  /**
   * Waits for the last statement. Returns false if it failed: finding the bad rows has then used
   * the connection, which spoils a request that was built meanwhile.
   */
  boolean settle() throws SQLException {
    Sent sent = unanswered;
    unanswered = null;
    if (sent == null) {
      return true;
    }
    try {
      sent.execution().await();
      return true;
    } catch (SQLException e) {
      List<WriteStep> steps = sent.steps();
      narrowDown(steps, laxRetry.overcome(steps, refusalOf(e, steps), this::attemptOnce));
      return false;
    }
  }

  private void sendGroup(List<WriteStep> steps) throws SQLException {
    SessionMode mode =
        steps.get(0).write().dataset() == null ? SessionMode.STRICT : SessionMode.DATASET;
    if (mode != connection.mode()) {
      settle();
      connection.use(mode);
    }
    int most = mostRepeats(steps.get(0).form());
    for (int from = 0; from < steps.size(); ) {
      int count = 0;
      for (int rows = 0; rows < most && from + count < steps.size(); count++) {
        rows += steps.get(from + count).rows().size();
      }
      count = connection.statements().repeatsFor(steps.get(0).form(), count);
      sendAhead(steps.subList(from, from + count));
      from += count;
    }
  }

  private void sendAhead(List<WriteStep> steps) throws SQLException {
    StatementForm form = steps.get(0).form();
    List<@Nullable Object[]> rows = rowsOf(steps);
    if (!undoesItself(form, rows) || !connection.statements().isPrepared(form, rows.size())) {
      settle();
      isolate(steps);
      return;
    }
    PipelinedExecution execution = connection.statements().request(form, rows);
    if (!settle()) {
      execution = connection.statements().request(form, rows);
    }
    execution.send();
    unanswered = new Sent(steps, execution);
  }

  private void isolate(List<WriteStep> steps) throws SQLException {
    narrowDown(steps, attempt(steps));
  }

  private void narrowDown(List<WriteStep> steps, Optional<SqlFailure> refusal) throws SQLException {
    if (refusal.isEmpty()) {
      return;
    }
    if (steps.size() == 1) {
      refused(steps.get(0), refusal.get());
    } else {
      isolate(steps.subList(0, steps.size() / 2));
      isolate(steps.subList(steps.size() / 2, steps.size()));
    }
  }

  private void refused(WriteStep step, SqlFailure failure) throws SQLException {
    evictions
        .overcome(step, failure, one -> attempt(List.of(one)))
        .ifPresent(cause -> reject(step, cause));
  }

  private void reject(WriteStep step, String cause) {
    rejections.add(new Rejection(step.write(), step.write().target() + ": " + cause));
  }

  /** Applies all of the steps, or none and says why. */
  private Optional<SqlFailure> attempt(List<WriteStep> steps) throws SQLException {
    Optional<SqlFailure> refusal = attemptOnce(steps);
    return refusal.isEmpty() ? refusal : laxRetry.overcome(steps, refusal.get(), this::attemptOnce);
  }

  private Optional<SqlFailure> attemptOnce(List<WriteStep> steps) throws SQLException {
    StatementForm form = steps.get(0).form();
    List<@Nullable Object[]> rows = rowsOf(steps);
    boolean undoesItself = undoesItself(form, rows);
    if (!undoesItself) {
      connection.execute("SAVEPOINT steps");
    }
    try {
      for (int from = 0; from < rows.size(); ) {
        int count = nextCount(form, rows.subList(from, rows.size()));
        PipelinedExecution execution =
            connection.statements().request(form, rows.subList(from, from + count));
        execution.send();
        execution.await();
        from += count;
      }
      return Optional.empty();
    } catch (SQLException e) {
      SqlFailure refusal = refusalOf(e, steps);
      if (!undoesItself) {
        connection.execute("ROLLBACK TO SAVEPOINT steps");
      }
      return Optional.of(refusal);
    }
  }

  /** Rethrows the failure unless a record is to blame. */
  private static SqlFailure refusalOf(SQLException e, List<WriteStep> steps) throws SQLException {
    return RecordErrors.of(e, steps.get(0).write().action()).orElseThrow(() -> e);
  }

  private static List<@Nullable Object[]> rowsOf(List<WriteStep> steps) {
    List<@Nullable Object[]> rows = new ArrayList<>(steps.size());
    for (WriteStep step : steps) {
      for (int at = 0; at < step.rows().size(); at++) {
        rows.add(step.rows().get(at));
      }
    }
    return rows;
  }

  private boolean undoesItself(StatementForm form, List<@Nullable Object[]> rows) {
    return (rows.size() == 1 || form.kind() == StatementForm.Kind.ROWS)
        && nextCount(form, rows) == rows.size();
  }

  private int nextCount(StatementForm form, List<@Nullable Object[]> rows) {
    int most = Math.min(mostRepeats(form), rows.size());
    int count = 0;
    for (long bytes = 0; count < most; count++) {
      bytes += WriteStep.bytes(rows.get(count));
      if (bytes > bytesPerStatement) {
        break;
      }
    }
    return connection.statements().repeatsFor(form, Math.max(count, 1));
  }

  private int mostRepeats(StatementForm form) {
    int most =
        form.kind() == StatementForm.Kind.ROWS
            ? MOST_ROWS
            : connection.server().mariaDb() ? MOST_STATEMENTS_IN_A_BLOCK : 1;
    most = Math.min(most, placeholdersPerStatement / Math.max(form.width(), 1));
    long roomForSql = bytesPerStatement / 4 - form.head().length() - form.tail().length();
    most = (int) Math.min(most, roomForSql / (form.repeat().length() + form.separator().length()));
    return Integer.highestOneBit(Math.max(most, 1));
  }
}
