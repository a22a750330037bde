package io.distributary.mysql;

import io.distributary.sink.StoreSinkTask;

/** The task of {@link MySqlSinkConnector}. */
public final class MySqlSinkTask extends StoreSinkTask {
  public MySqlSinkTask() {
    super(new MySqlStoreType());
  }
}
