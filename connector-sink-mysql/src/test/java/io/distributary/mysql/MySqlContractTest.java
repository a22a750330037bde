package io.distributary.mysql;

import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.MySqlServer;
import io.distributary.sink.StoreSinkConnector;
import io.distributary.sink.testing.SinkContract;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;

class MySqlContractTest extends SinkContract {
  @BeforeAll
  static void createDatabase() {
    MYSQL.execute("CREATE DATABASE contract");
  }

  @Override
  protected StoreSinkConnector connector() {
    return new MySqlSinkConnector();
  }

  @Override
  protected Map<String, String> settings() {
    return Map.of(
        "connection.url", MYSQL.url("contract"),
        "connection.user", MySqlServer.USER,
        "connection.password", MySqlServer.PASSWORD);
  }

  @Override
  protected Map<String, Map<String, String>> rows(String table) {
    Map<String, Map<String, String>> rows = new HashMap<>();
    if (MYSQL.query("SHOW TABLES FROM contract LIKE '" + table + "'").isEmpty()) {
      return rows;
    }
    List<List<String>> columns = MYSQL.query("SHOW COLUMNS FROM contract." + table);
    for (List<String> row : MYSQL.query("SELECT * FROM contract." + table)) {
      Map<String, String> fields = new HashMap<>();
      for (int i = 0; i < row.size(); i++) {
        if (row.get(i) != null) {
          fields.put(columns.get(i).get(0), row.get(i));
        }
      }
      rows.put(fields.get("id"), fields);
    }
    return rows;
  }

  @Override
  protected void writeByHand(String table, int id, String a) {
    MYSQL.execute(
        "CREATE TABLE IF NOT EXISTS contract.%s (id INT PRIMARY KEY, a TEXT, b TEXT)"
            .formatted(table),
        "REPLACE INTO contract.%s (id, a) VALUES (%d, '%s')".formatted(table, id, a));
  }

  @Override
  protected void wipe(String table) {
    MYSQL.execute("DROP TABLE contract." + table);
  }

  @Override
  protected void killOpenTransactions() {
    List<List<String>> open =
        MYSQL.query(
            "SELECT ID FROM information_schema.PROCESSLIST WHERE DB = 'contract' AND ID <> CONNECTION_ID()");
    assertThat(open).isNotEmpty();
    open.forEach(id -> MYSQL.execute("KILL " + id.get(0)));
  }

  @Override
  protected Atomicity atomicity() {
    return Atomicity.ALL;
  }
}
