package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.sandbox.MySqlServer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class SplitReadsCheckTest {
  @Test
  void aConnectionThatReadsFromAnotherServerIsRefused() throws SQLException {
    try (MySqlServer other = new MySqlServer().start();
        Connection primary = Fixture.SHARED.connect("information_schema");
        Connection replica = other.connect("information_schema")) {
      InvocationHandler router =
          (proxy, method, arguments) -> {
            boolean plainRead = method.getName().endsWith("Statement") && primary.getAutoCommit();
            return method.invoke(plainRead ? replica : primary, arguments);
          };
      Connection split =
          (Connection)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(), new Class<?>[] {Connection.class}, router);
      assertThatThrownBy(() -> SplitReadsCheck.requireOneServer(split))
          .hasMessageContaining("connection.url");
    }
  }
}
