package io.distributary.sandbox;

import java.util.List;
import java.util.Locale;

/** The two servers that speak MySQL's protocol: where each comes from and how it is set up. */
public enum MySqlFlavor {
  MARIADB("MariaDB") {
    @Override
    ExternalCommand server() {
      Program server = mariadb();
      return server.command("--no-defaults", "--basedir=" + server.prefix());
    }

    @Override
    ExternalCommand initializer() {
      Program server = mariadb();
      return server
          .sibling("mariadb-install-db")
          .command("--no-defaults", "--basedir=" + server.prefix(), "--skip-test-db")
          .add("--skip-name-resolve", "--innodb-log-file-size=4M");
    }

    @Override
    List<String> defaults() {
      // As Debian's configuration has it; the built-in default is latin1.
      return List.of("--character-set-server=utf8mb4");
    }
  },

  MYSQL("MySQL") {
    @Override
    ExternalCommand server() {
      return mysqld().add("--mysqlx=OFF");
    }

    @Override
    ExternalCommand initializer() {
      return mysqld().add("--initialize-insecure");
    }

    @Override
    List<String> defaults() {
      return List.of();
    }
  };

  /** The system property that picks the flavor: {@code mariadb} (the default) or {@code mysql}. */
  public static final String PROPERTY = "sandbox.mysql";

  private static final String MYSQL_VERSION = "9.6";

  private final String title;

  MySqlFlavor(String title) {
    this.title = title;
  }

  public static MySqlFlavor selected() {
    return valueOf(System.getProperty(PROPERTY, "mariadb").toUpperCase(Locale.ROOT));
  }

  String title() {
    return title;
  }

  abstract ExternalCommand server();

  /** Creates the system tables, once it is given {@code --datadir}. */
  abstract ExternalCommand initializer();

  abstract List<String> defaults();

  static Program mariadb() {
    return Program.find("mariadbd", "mariadb-server-core", "mariadb-client-core");
  }

  private static ExternalCommand mysqld() {
    CondaPackage mysql = new CondaPackage("MySQL", "mysql-server", MYSQL_VERSION);
    return mysql
        .command("mysqld")
        .add("--no-defaults", "--basedir=" + mysql.home(), "--innodb-use-native-aio=0");
  }
}
