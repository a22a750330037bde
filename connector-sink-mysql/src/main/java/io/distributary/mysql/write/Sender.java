package io.distributary.mysql.write;

import io.distributary.jdbc.SqlFailure;
import io.distributary.mysql.session.Form;
import io.distributary.mysql.session.Link;
import io.distributary.mysql.session.PreparedStatements;
import io.distributary.sink.store.Dataset;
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
 * <p>Statements repeat their form a power of two times, so that few need to be prepared.
 */
final class Sender {
  private static final int MOST_ROWS = 512;
  private static final int MOST_STATEMENTS_IN_A_BLOCK = 32;
  private static final int MOST_PLACEHOLDERS = 8_192;
  private static final int MOST_BYTES = 1 << 20;
  private static final int PACKET_HEADROOM = 128;

  private final Link link;
  private final int placeholdersPerStatement;
  private final long bytesPerStatement;
  private final List<Rejection> rejections = new ArrayList<>();

  /** {@code forms} is how many different ones the batch has; all their sizes must stay prepared. */
  Sender(Link link, int forms) {
    this.link = link;
    this.placeholdersPerStatement =
        Math.min(MOST_PLACEHOLDERS, PreparedStatements.PLACEHOLDER_BUDGET / (2 * forms + 1));
    this.bytesPerStatement = Math.min(MOST_BYTES, link.packetBytes() - PACKET_HEADROOM);
  }

  List<Rejection> rejections() {
    return rejections;
  }

  /** The steps share a form, and all or none belong to a dataset. */
  void send(List<Step> steps) throws SQLException {
    // A dataset reorders writes between rows.
    link.checkForeignKeys(steps.get(0).write().dataset() == null);
    int most = mostRepeats(steps.get(0).form());
    for (int from = 0; from < steps.size(); ) {
      int count = 0;
      for (int rows = 0; rows < most && from + count < steps.size(); count++) {
        rows += steps.get(from + count).rows().size();
      }
      count = Integer.highestOneBit(count);
      isolate(steps.subList(from, from + count));
      from += count;
    }
  }

  private void isolate(List<Step> steps) throws SQLException {
    Form form = steps.get(0).form();
    Optional<SqlFailure> refusal = attempt(form, steps);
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

  private void refused(Step step, SqlFailure failure) throws SQLException {
    Form evicting = step.evicting();
    if (evicting == null
        || (failure.code() != Forms.WRONG_ROW && failure.code() != SqlFailure.DUPLICATE_KEY)) {
      reject(step, failure.message());
      return;
    }
    Dataset dataset = step.write().dataset();
    if (dataset != null && dataset.partitions() == 1) {
      // The row in the way has changed at the source, so its own put or delete is still to come.
      attempt(evicting, List.of(step)).ifPresent(again -> reject(step, again.message()));
    } else {
      reject(
          step,
          "another row has the same value in a unique key, or a key that the table's collation"
              + " takes for this one; change or delete that row first");
    }
  }

  private void reject(Step step, String cause) {
    rejections.add(new Rejection(step.write(), step.write().target() + ": " + cause));
  }

  /** Applies all of the steps, or none and says why. */
  private Optional<SqlFailure> attempt(Form form, List<Step> steps) throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>(steps.size());
    steps.forEach(step -> rows.addAll(step.rows()));
    int count = nextCount(form, rows);
    boolean undoesItself = count == rows.size() && (count == 1 || form.kind() == Form.Kind.ROWS);
    if (!undoesItself) {
      link.execute("SAVEPOINT steps");
    }
    try {
      for (int from = 0; from < rows.size(); from += count) {
        count = from == 0 ? count : nextCount(form, rows.subList(from, rows.size()));
        link.statements().execute(form, rows.subList(from, from + count));
      }
      return Optional.empty();
    } catch (SQLException e) {
      SqlFailure refusal = Refusals.of(e, steps.get(0).write().action()).orElseThrow(() -> e);
      if (!undoesItself) {
        link.execute("ROLLBACK TO SAVEPOINT steps");
      }
      return Optional.of(refusal);
    }
  }

  private int nextCount(Form form, List<@Nullable Object[]> rows) {
    int most = Math.min(mostRepeats(form), rows.size());
    int count = 0;
    for (long bytes = 0; count < most; count++) {
      bytes += Step.bytes(rows.get(count));
      if (bytes > bytesPerStatement) {
        break;
      }
    }
    return Integer.highestOneBit(Math.max(count, 1));
  }

  private int mostRepeats(Form form) {
    int most =
        form.kind() == Form.Kind.ROWS
            ? MOST_ROWS
            : link.server().mariaDb() ? MOST_STATEMENTS_IN_A_BLOCK : 1;
    most = Math.min(most, placeholdersPerStatement / Math.max(form.width(), 1));
    long roomForSql = bytesPerStatement / 4 - form.head().length() - form.tail().length();
    most = (int) Math.min(most, roomForSql / (form.repeat().length() + form.separator().length()));
    return Integer.highestOneBit(Math.max(most, 1));
  }
}
