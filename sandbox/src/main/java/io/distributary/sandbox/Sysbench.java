package io.distributary.sandbox;

/** The load generator sysbench, with the workloads that come with it. */
public final class Sysbench {
  private Sysbench() {}

  /** A workload, such as {@code oltp_write_only}, on a database. Add its options and command. */
  public static ExternalCommand workload(String name, MySqlServer server, String database) {
    Program sysbench = Program.find("sysbench", "sysbench");
    // An unpacked sysbench finds its scripts, and those that they include, only where it runs.
    return sysbench
        .command(name, "--db-driver=mysql", "--mysql-db=" + database)
        .add("--mysql-host=" + server.host(), "--mysql-port=" + server.port())
        .add("--mysql-user=" + MySqlServer.USER, "--mysql-password=" + MySqlServer.PASSWORD)
        .in(sysbench.prefix().resolve("share/sysbench"));
  }
}
