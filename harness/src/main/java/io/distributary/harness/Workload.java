package io.distributary.harness;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;

/** Random changes to some tables. */
public interface Workload {
  /** A connection to the tables' database, on the server that takes writes now. */
  Connection connect() throws SQLException;

  /** Makes one change, to one row or several. */
  void change(Connection connection, Random random) throws SQLException;
}
