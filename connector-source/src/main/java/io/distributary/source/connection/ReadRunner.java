package io.distributary.source.connection;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.TableName;
import java.util.Collection;

/** Runs a dataset's reads on some connection. */
public interface ReadRunner {
  /**
   * Throws {@link ReadDeferredException} if only this read failed.
   *
   * @param tables those whose metadata locks the read takes
   */
  <T> T read(String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work);

  /** The same, in a read view, so that all its statements see the same commits. */
  <T> T readInOneState(String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work);
}
