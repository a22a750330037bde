package io.distributary.source.dataset;

import io.distributary.source.connection.ReadRunner;
import java.sql.Connection;
import java.sql.SQLException;

/** A dataset's rows on a real server. */
public interface ServerRows extends DatasetRows {
  /** Throws if the dataset cannot be read whatever its rows, as without the privilege. */
  void probe(Connection connection) throws SQLException;

  /** Its twin for slow reads. The two take turns, and never read at once. */
  ServerRows inBackground(ReadRunner background);
}
