package io.distributary.source.connection;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets several readers share one state of the database. One thread uses it at a time. */
public final class JointReads implements ReadRunner {
  private final ReadRunner runner;
  private @Nullable Connection joint;

  /** Carries a failure through the readers, to the runner that judges it. */
  private static final class JointFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final SQLException failure;

    JointFailure(SQLException failure) {
      this.failure = failure;
    }
  }

  public JointReads(ReadRunner runner) {
    this.runner = runner;
  }

  /** All that {@code work} reads through this runner is of one state. */
  public <T> T together(String doing, Collection<TableName> tables, Supplier<T> work) {
    return readInOneState(
        doing,
        tables,
        connection -> {
          joint = connection;
          try {
            return work.get();
          } catch (JointFailure e) {
            throw e.failure;
          } finally {
            joint = null;
          }
        });
  }

  @Override
  public <T> T read(String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    Connection connection = joint;
    if (connection == null) {
      return runner.read(doing, tables, work);
    }
    try {
      return work.on(connection);
    } catch (SQLException e) {
      throw new JointFailure(e);
    }
  }

  @Override
  public <T> T readInOneState(
      String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    return runner.readInOneState(doing, tables, work);
  }
}
