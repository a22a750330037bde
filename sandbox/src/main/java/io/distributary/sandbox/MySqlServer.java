package io.distributary.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB or MySQL (see {@link MySqlFlavor}) with a row binlog and one user who has every
 * privilege.
 */
public final class MySqlServer extends ServerProcess {
  public static final String USER = "admin";
  public static final String PASSWORD = "sandbox-s3cret";

  private static final String CREATE_USER =
      """
      SET sql_log_bin = 0;
      CREATE USER IF NOT EXISTS '%1$s'@'%%' IDENTIFIED BY '%2$s';
      GRANT ALL ON *.* TO '%1$s'@'%%' WITH GRANT OPTION;
      """
          .formatted(USER, PASSWORD);

  private final MySqlFlavor flavor;
  private final List<String> options = new ArrayList<>();
  private boolean gtids;

  /** Takes server options, which override the defaults: {@code "--skip-log-bin"}. */
  public MySqlServer(String... options) {
    this(MySqlFlavor.selected(), options);
  }

  public MySqlServer(MySqlFlavor flavor, String... options) {
    super(flavor.title());
    this.flavor = flavor;
    options(options);
  }

  public MySqlServer options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** The server's default time zone, as an offset: {@code "+05:30"}. */
  public MySqlServer timeZone(String offset) {
    return options("--default-time-zone=" + offset);
  }

  /** Logs every transaction with a GTID, replicated ones too: fit to be a primary or a replica. */
  public MySqlServer withGtids() {
    gtids = true;
    return isMariaDb()
        ? options("--log-slave-updates=ON")
        : options("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
  }

  /** Syncs the binlog and InnoDB's log at each commit. */
  public MySqlServer durable() {
    return options("--sync-binlog=1", "--innodb-flush-log-at-trx-commit=1");
  }

  /**
   * Starts a read-only replica of this server, which must be {@link #withGtids}, and waits until it
   * has caught up. It has this server's options, and then these.
   */
  public MySqlServer startReplica(String... more) {
    MySqlServer replica =
        new MySqlServer(flavor, options.toArray(String[]::new)).withGtids().options(more).start();
    replica.replication().demote(this);
    replica.replication().awaitCaughtUp(this);
    return replica;
  }

  /** The default replication channel. */
  public MySqlReplication replication() {
    return replication("");
  }

  public MySqlReplication replication(String channel) {
    return new MySqlReplication(this, channel);
  }

  /** Sets {@code read_only}, now and for later starts. {@link #USER} can write all the same. */
  public void setReadOnly(boolean readOnly) {
    String value = readOnly ? "ON" : "OFF";
    options("--read-only=" + value);
    execute("SET GLOBAL read_only=" + value);
  }

  boolean hasGtids() {
    return gtids;
  }

  public boolean isMariaDb() {
    return flavor == MySqlFlavor.MARIADB;
  }

  /** The JDBC URL of a database, or of none if it is empty. */
  public String url(String database) {
    return "jdbc:mysql://" + address() + "/" + database;
  }

  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(url(database), USER, PASSWORD);
  }

  /** MariaDB's command-line client, logged in to a database. */
  public ExternalCommand cli(String database) {
    Program client = MySqlFlavor.mariadb().sibling("mariadb");
    ExternalCommand command =
        client.command("-h", host(), "-P", port(), "-u", USER, "-p" + PASSWORD);
    if (!isMariaDb() && !client.libraryPath().isEmpty()) {
      // MySQL's login needs a plugin, which an unpacked client seeks among the system's.
      command =
          command.add(
              "--plugin-dir=" + client.libraryPath().split(":", 2)[0] + "/libmariadb3/plugin");
    }
    return command.add(database);
  }

  /** Runs the statements in order on one new connection that has no default database. */
  public void execute(String... statements) {
    Io.run(
        () -> {
          try (Connection connection = connect("");
              Statement statement = connection.createStatement()) {
            for (String sql : statements) {
              statement.execute(sql);
            }
          }
        });
  }

  /**
   * Waits until the server has run this many more statements, so that its clients have had turns.
   */
  public void awaitStatements(int count) {
    LongSupplier statements =
        () ->
            Long.parseLong(
                String.valueOf(query("SHOW GLOBAL STATUS LIKE 'Questions'").get(0).get(1)));
    long goal = statements.getAsLong() + count;
    Await.until(count + " more statements", () -> statements.getAsLong() >= goal);
  }

  /** Deletes every binlog file but the one in use. */
  public void purgeOldBinlogs() {
    // The server keeps a file for as long as a transaction or a reader needs it.
    Await.until(
        "the old binlogs to go",
        () -> {
          List<List<@Nullable String>> files = query("SHOW BINARY LOGS");
          execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
          return files.size() == 1;
        });
  }

  /** The query's rows, each value as the driver's text. */
  public List<List<@Nullable String>> query(String sql) {
    return Io.get(
        () -> {
          try (Connection connection = connect("");
              Statement statement = connection.createStatement();
              ResultSet result = statement.executeQuery(sql)) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
              List<@Nullable String> row = new ArrayList<>();
              for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getString(i));
              }
              rows.add(row);
            }
            return rows;
          }
        });
  }

  @Override
  public MySqlServer start() {
    super.start();
    return this;
  }

  @Override
  protected ExternalCommand prepare() {
    Path data = folder().resolve("data");
    if (!Files.exists(data)) {
      new ExternalCommand("cp", "-r", emptyData(), data).run();
    }
    return flavor
        .server()
        .add("--datadir=" + data, "--tmpdir=" + folder(), "--secure-file-priv=" + folder())
        .add("--bind-address=" + host(), "--port=" + port(), "--socket=" + folder() + "/socket")
        .add("--init-file=" + Io.write(folder().resolve("init.sql"), CREATE_USER))
        .add("--log-bin=binlog", "--binlog-format=ROW", "--server-id=" + port())
        .add("--skip-name-resolve", "--max-connections=500", asRoot(), flavor.defaults(), options);
  }

  @Override
  protected boolean isReady(String log) {
    return log.contains("ready for connections");
  }

  /** Creating the system tables takes far longer than copying them. */
  private Path emptyData() {
    // MySQL fixes this option when it creates the data.
    List<String> fixed =
        options.stream().filter(option -> option.matches("--lower.case.table.names.*")).toList();
    int variant = (flavor.server().add("--version").run() + fixed).hashCode();
    return Cache.folder(
            flavor.title() + "-data-" + Integer.toHexString(variant),
            "Creating " + flavor.title() + "'s system tables",
            folder -> {
              flavor.initializer().add("--datadir=" + folder + "/data", asRoot(), fixed).run();
              // Holds the server's UUID, which each copy must draw anew.
              Files.deleteIfExists(folder.resolve("data/auto.cnf"));
            })
        .resolve("data");
  }

  private static List<String> asRoot() {
    return Workspace.IS_ROOT ? List.of("--user=root") : List.of();
  }
}
