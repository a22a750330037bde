package io.distributary.jdbc;

import com.mysql.cj.jdbc.MysqlDataSource;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import com.zaxxer.hikari.HikariDataSource;
import io.distributary.base.ConnectionSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Connections whose sessions behave alike on every server: UTC, utf8mb4, strict but keeping zero
 * dates and zero ids, in autocommit, with a timeout on every call. The first use connects.
 */
public final class MySqlPool implements AutoCloseable {
  private static final String SESSION =
      "time_zone='+00:00',sql_quote_show_create=1,sql_select_limit=18446744073709551615,"
          + "sql_mode='STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'";

  /** What the URL cannot override, because exactness or safety rests on it. */
  private static final Map<String, String> PINNED =
      Map.of(
          "allowLoadLocalInfile", "false",
          "allowMultiQueries", "false",
          "autoReconnect", "false",
          "characterEncoding", "UTF-8",
          "characterSetResults", "UTF-8",
          "connectionCollation", "utf8mb4_general_ci",
          "connectionTimeZone", "UTC",
          "tinyInt1isBit", "false",
          "useCursorFetch", "false",
          "yearIsDateType", "false");

  private static final long LONGEST_WAIT_FOR_CONNECTION_MS = 5_000;

  private final HikariDataSource pool = new HikariDataSource();
  private final ConnectionSettings settings;
  private final MySqlUrl url;

  /** Work on a borrowed connection. */
  @FunctionalInterface
  public interface SqlFunction<T extends @Nullable Object> {
    T on(Connection connection) throws SQLException;
  }

  /** Work on a borrowed connection that gives no result. */
  @FunctionalInterface
  public interface SqlAction {
    void on(Connection connection) throws SQLException;
  }

  /** {@code driverOptions} win over the URL's; {@code sessionVariables} add to them. */
  public MySqlPool(
      ConnectionSettings settings, String name, int size, Map<String, String> driverOptions) {
    this.settings = settings;
    this.url = MySqlUrl.parse(settings);
    long timeoutMs = settings.timeout().toMillis();
    pool.setPoolName("distributary-" + name);
    pool.setDataSource(new DriverDataSource(url, properties(url, timeoutMs, driverOptions)));
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    // The server's own default may be to read uncommitted rows.
    pool.setConnectionInitSql("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    pool.setConnectionTimeout(Math.max(500, Math.min(timeoutMs, LONGEST_WAIT_FOR_CONNECTION_MS)));
    pool.setValidationTimeout(pool.getConnectionTimeout());
  }

  public MySqlUrl url() {
    return url;
  }

  /** The caller closes it, and passes its failures through {@link SqlFailure}. */
  public Connection connection() throws SQLException {
    return pool.getConnection();
  }

  /** Fails as {@link SqlFailure#toException} does. {@code doing} reads "read table x". */
  public <T extends @Nullable Object> T call(String doing, SqlFunction<T> work) {
    try (Connection connection = connection()) {
      return work.on(connection);
    } catch (SQLException e) {
      throw SqlFailure.of(e).toException(doing, settings::withOwnNames);
    }
  }

  public void run(String doing, SqlAction action) {
    call(
        doing,
        connection -> {
          action.on(connection);
          return true;
        });
  }

  /** Closes a connection whose session is in doubt, so that nobody borrows it again. */
  public void discard(Connection connection) {
    pool.evictConnection(connection);
  }

  /**
   * Also ends the connections that are in use. The pool would leave them open if the thread that
   * closes it were interrupted, so that is a thread of its own.
   */
  @Override
  public void close() {
    CompletableFuture.runAsync(pool::close, job -> new Thread(job, pool.getPoolName()).start())
        .join();
  }

  private static Properties properties(MySqlUrl url, long timeoutMs, Map<String, String> extra) {
    Map<String, String> options = url.options();
    // Without TLS, caching_sha2_password needs the server's key.
    options.putIfAbsent("allowPublicKeyRetrieval", "true");
    options.put("useServerPrepStmts", "false");
    // Otherwise the driver asks MySQL before each write whether the session is read-only.
    options.put("useLocalSessionState", "true");
    options.put("connectTimeout", Long.toString(timeoutMs));
    options.put("socketTimeout", Long.toString(timeoutMs));
    options.merge("sessionVariables", SESSION, (theirs, ours) -> theirs + "," + ours);
    url.database().ifPresent(database -> options.put("dbname", database));
    extra.forEach(
        (name, value) ->
            options.merge(
                name,
                value,
                (old, added) -> name.equals("sessionVariables") ? old + "," + added : added));
    options.putAll(PINNED);
    options.put("user", url.user());
    options.put("password", url.password());
    Properties properties = new Properties();
    properties.putAll(options);
    return properties;
  }

  /**
   * Calls the driver directly: DriverManager does not see into a plugin's class loader, and the
   * pool would log a URL that it was given.
   */
  @SuppressWarnings("serial") // Never serialised.
  private static final class DriverDataSource extends MysqlDataSource {
    private final String address;
    private final Properties properties;

    DriverDataSource(MySqlUrl url, Properties properties) {
      this.address = "jdbc:mysql://" + url.host() + ":" + url.port() + "/";
      this.properties = properties;
    }

    /** The seconds that a closing pool gives its threads; with none it logs a warning. */
    @Override
    public int getLoginTimeout() {
      return 1;
    }

    @Override
    public Connection getConnection() throws SQLException {
      return new NonRegisteringDriver().connect(address, properties);
    }
  }
}
