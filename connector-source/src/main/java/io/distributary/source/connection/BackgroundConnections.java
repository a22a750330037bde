package io.distributary.source.connection;

import com.mysql.cj.jdbc.JdbcConnection;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Threads and connections for reads that are slow or wait for a lock, so that they hold up no other
 * dataset. All are made on demand. A read here is outside any cut, and is killed as soon as DDL
 * waits for one of its tables.
 */
public final class BackgroundConnections implements ReadRunner, Executor, AutoCloseable {
  private static final int THREADS = 3;

  /** Besides the threads, the task's own thread and the watcher each need one. */
  private static final int CONNECTIONS = THREADS + 2;

  private static final long WATCH_EVERY_MS = 400;
  private static final long IDLE_THREAD_SECONDS = 60;

  private final LimitedPool pool;
  private final boolean mariaDb;
  private final ThreadPoolExecutor readers;
  private final ScheduledThreadPoolExecutor watcher;

  /** The server's ids of the connections that are reading. */
  private final Set<Long> running = ConcurrentHashMap.newKeySet();

  public BackgroundConnections(SourceConfig config, ServerInfo server) {
    // The server must give up before the socket does, or the statement would run on unseen.
    long statementMs = config.connection().timeout().toMillis() * 5 / 6;
    this.pool = new LimitedPool(config.pool(CONNECTIONS), server, statementMs, 1);
    this.mariaDb = server.mariaDb();
    ThreadFactory threads =
        work -> {
          Thread thread = new Thread(work, "distributary-reads-" + config.name());
          thread.setDaemon(true);
          return thread;
        };
    this.readers =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            IDLE_THREAD_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            threads);
    readers.allowCoreThreadTimeOut(true);
    this.watcher = new ScheduledThreadPoolExecutor(1, threads);
    watcher.setRemoveOnCancelPolicy(true);
  }

  @Override
  public void execute(Runnable read) {
    readers.execute(read);
  }

  /** For short statements, which need no watching. Any thread may call it. */
  public <T> T call(String doing, MySqlPool.SqlFunction<T> work) {
    return pool.call(doing, work);
  }

  @Override
  public <T> T read(String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    return pool.call(doing, watched(tables, work));
  }

  @Override
  public <T> T readInOneState(
      String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    return new ViewConnection(pool, mariaDb).readInOneState(doing, tables, watched(tables, work));
  }

  /** Does not wait for the server, which may be why the session ends. */
  @Override
  public void close() {
    readers.getQueue().clear();
    readers.shutdown();
    watcher.execute(
        () -> {
          running.forEach(this::kill);
          pool.close();
        });
    watcher.shutdown();
  }

  private <T> MySqlPool.SqlFunction<T> watched(
      Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    return connection -> {
      long id = connection.unwrap(JdbcConnection.class).getId();
      running.add(id);
      Future<?> watch =
          watcher.scheduleWithFixedDelay(
              () -> killIfDdlWaits(id, tables),
              WATCH_EVERY_MS,
              WATCH_EVERY_MS,
              TimeUnit.MILLISECONDS);
      try {
        return work.on(connection);
      } finally {
        running.remove(id);
        watch.cancel(false);
      }
    };
  }

  /** A new reader queues behind DDL that waits, so trying one shows that with no privilege. */
  private void killIfDdlWaits(long id, Collection<TableName> tables) {
    String probe =
        (mariaDb
                ? "SET STATEMENT lock_wait_timeout=0 FOR SELECT 1"
                : "SELECT /*+ MAX_EXECUTION_TIME(300) */ 1")
            + tables.stream()
                .map(table -> ", (SELECT 1 FROM " + table.quoted() + " LIMIT 0)")
                .collect(Collectors.joining());
    try {
      execute("probe a table's lock", probe);
    } catch (RuntimeException lockedOrGone) {
      kill(id);
    }
  }

  /** If the read has just ended, this may hit the connection's next one, which is tried again. */
  private void kill(long id) {
    try {
      if (running.contains(id)) {
        execute("end a read", "KILL QUERY " + id);
      }
    } catch (RuntimeException itsTimeLimitEndsIt) {
      running.remove(id);
    }
  }

  private void execute(String doing, String sql) {
    pool.call(
        doing,
        connection -> {
          Sql.execute(connection, sql);
          return true;
        });
  }
}
