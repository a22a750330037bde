package io.distributary.cli.script;

import io.distributary.base.ConnectionSettings;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.installation.PlainText;
import io.distributary.jdbc.MySqlUrl;
import io.distributary.source.admin.SourceAdmin;
import java.util.List;

/** SQL for the {@code mysql} client. Steps that are not SQL are comments, so it runs as it is. */
public final class SqlScript {
  private final StringBuilder text = new StringBuilder();

  public SqlScript section(String heading) {
    text.append(text.isEmpty() ? "" : "\n");
    return comment(heading);
  }

  public SqlScript comment(String line) {
    text.append("-- ").append(PlainText.line(line)).append('\n');
    return this;
  }

  /** Says where the statements that follow belong. */
  public SqlScript onServerOf(InstalledConnector connector) {
    return onServer(MySqlUrl.parse(ConnectionSettings.from(connector.config())).address());
  }

  SqlScript onServer(String address) {
    return comment("On the MySQL server " + address + ", as its administrator:");
  }

  /**
   * Limits lock waits, since the application's writes queue behind a waiting change of triggers.
   */
  public SqlScript briefLocks() {
    return comment("If a lock wait times out, a long transaction is open: run this again later.")
        .sql(List.of("SET SESSION lock_wait_timeout = 5"));
  }

  SqlScript shell(String command) {
    return comment("$ " + command);
  }

  public SqlScript sql(List<String> statements) {
    text.append(SourceAdmin.script(statements));
    return this;
  }

  /** One word of a shell command, whatever it holds. */
  static String word(Object value) {
    String word = value.toString();
    return word.matches("[\\w./:,%=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
