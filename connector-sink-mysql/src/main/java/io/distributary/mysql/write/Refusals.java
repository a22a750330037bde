package io.distributary.mysql.write;

import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.SqlFailure.Kind;
import io.distributary.protocol.Action;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** Tells the failures that a record causes from those of the server or the set-up. */
final class Refusals {
  /** A column is compared with text that its character set lacks. */
  private static final Set<Integer> MIXED_COLLATIONS = Set.of(1267, 1270, 1271);

  /** Operands of the wrong type, and too many placeholders or ranges. */
  private static final Set<Integer> BAD_OPERANDS = Set.of(1210, 1390, 1525, 4078);

  /** Mistakes in a statement that the server files under the general SQLSTATE HY000. */
  private static final Set<Integer> BAD_STATEMENT =
      Set.of(
          1093, 1096, 1111, 1116, 1221, 1273, 1288, 1354, 1423, 1442, 1473, 1735, 1747, 1748, 1815,
          3029, 3065, 3141, 3143, 3146, 3149, 3153, 3154, 3158, 3165, 3593, 3685, 3686, 3688, 3691,
          3692, 3696, 3697, 3699, 3773, 3995, 4015, 4016, 4037, 4038, 4042, 4044, 4099, 4141, 4161,
          4162);

  private Refusals() {}

  /** Empty if the record is not to blame. */
  static Optional<SqlFailure> of(SQLException e, Action action) {
    SqlFailure failure = SqlFailure.of(e);
    int code = failure.code();
    if (failure.kind() == Kind.BAD_DATA) {
      return Optional.of(failure);
    }
    if (MIXED_COLLATIONS.contains(code)) {
      return refusal(code, "a value is not of the character set of the column that it meets");
    }
    if (BAD_OPERANDS.contains(code)) {
      return refusal(code, "a value cannot be compared with its column");
    }
    boolean blamesStatement =
        failure.kind() == Kind.FATAL
            && !failure.isAccessDenied()
            && (String.valueOf(e.getSQLState()).matches("(0A|21|22|23|42).*")
                || BAD_STATEMENT.contains(code));
    if (action != Action.SQL || !blamesStatement) {
      return Optional.empty();
    }
    // Apart from names, the server's text may quote a literal of the template.
    return code == SqlFailure.NO_SUCH_COLUMN
        ? Optional.of(failure)
        : refusal(code, "the server refuses the template; try it in a MySQL client");
  }

  private static Optional<SqlFailure> refusal(int code, String cause) {
    return Optional.of(new SqlFailure(Kind.BAD_DATA, code, cause + " (error " + code + ")"));
  }
}
