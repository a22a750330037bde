package io.distributary.bench.endtoend;

import io.distributary.bench.BenchOptions;
import io.distributary.harness.Config;
import io.distributary.harness.Stack;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlFlavor;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.ServerProcess;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts the servers of one case, and ends them with it. */
final class CaseServers implements AutoCloseable {
  /** The database of the tables, on the primary and on each target. */
  static final String DATABASE = "sbtest";

  private static final AtomicInteger NAMES = new AtomicInteger();

  final Stack stack;
  final BenchOptions options;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  CaseServers(Stack stack, BenchOptions options) {
    this.stack = stack;
    this.options = options;
  }

  /** For a connector, a topic prefix or a Connect cluster. */
  static String newName() {
    return "e2e" + NAMES.incrementAndGet();
  }

  /** One of our connectors, pointed at a server's tables. */
  static Config connector(String connectorClass, MySqlServer server) {
    return Config.of(connectorClass)
        .withByteConverters()
        .with("connection.url", server.url(DATABASE))
        .with("connection.user", MySqlServer.USER)
        .with("connection.password", MySqlServer.PASSWORD);
  }

  /** Our source of all the primary's tables. */
  Config source(MySqlServer primary, String prefix) {
    return connector(Stack.SOURCE_CLASS, primary)
        .with("kafka.bootstrap.servers", stack.broker().address())
        .with("topic.prefix", prefix)
        .with("tables.include", "*");
  }

  MySqlServer mariaDb(String role, String... more) {
    MySqlServer server =
        new MySqlServer(MySqlFlavor.MARIADB, more)
            .options("--innodb-buffer-pool-size=1G", "--innodb-flush-log-at-trx-commit=2");
    return start(role, server);
  }

  /** A worker that is a cluster of its own. */
  ConnectWorker worker(String role, Path... plugins) {
    // A compiler thread that ended would take its CPU time with it.
    ConnectWorker worker =
        options
            .newWorker(stack, newName())
            .withJmx()
            .jvmOptions("-XX:-UseDynamicNumberOfCompilerThreads");
    for (Path plugin : plugins) {
      worker.plugin(plugin);
    }
    start(role, worker);
    closeLater(worker::stopOrKill);
    return worker;
  }

  <T extends ServerProcess> T start(String role, T server) {
    closeLater(server).start();
    announce(role, server);
    return server;
  }

  /** Tells whoever wants to profile a server where it is. */
  static void announce(String role, ServerProcess server) {
    System.err.printf("  %s: %s, process %d%n", role, server, server.pid());
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void close() {
    while (!opened.isEmpty()) {
      Io.run(opened.pop()::close);
    }
  }
}
