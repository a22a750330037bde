package io.distributary.faults;

import io.distributary.harness.CascadeWorkload;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.Workload;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;

/** The plain tables' changes with some cascades among them, on whichever server is the primary. */
record SeedWorkload(SourceServers servers, RandomWorkload plain, CascadeWorkload cascades)
    implements Workload {
  @Override
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mysql://" + servers.forWriters.address() + "/" + plain.database(),
        MySqlServer.USER,
        MySqlServer.PASSWORD);
  }

  @Override
  public void change(Connection connection, Random random) throws SQLException {
    (random.nextInt(3) == 0 ? cascades : plain).change(connection, random);
  }
}
