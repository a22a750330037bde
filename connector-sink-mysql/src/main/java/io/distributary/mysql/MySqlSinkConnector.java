package io.distributary.mysql;

import io.distributary.sink.StoreSinkConnector;

/** Applies each record to MySQL or MariaDB exactly once. */
public final class MySqlSinkConnector extends StoreSinkConnector {
  public MySqlSinkConnector() {
    super(new MySqlStoreType(), MySqlSinkTask.class);
  }
}
