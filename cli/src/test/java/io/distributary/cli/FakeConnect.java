package io.distributary.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpServer;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Lists connectors as a worker does. The end-to-end tests use a real one. */
final class FakeConnect implements AutoCloseable {
  private final Map<String, Object> connectors = new ConcurrentHashMap<>();
  private final HttpServer server =
      Io.get(
          () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
  private final HttpContext listing =
      server.createContext(
          "/connectors",
          exchange -> {
            try (exchange) {
              byte[] body = Http.JSON.writeValueAsBytes(connectors);
              exchange.sendResponseHeaders(200, body.length);
              exchange.getResponseBody().write(body);
            }
          });

  FakeConnect() {
    server.start();
  }

  String address() {
    return "localhost:" + server.getAddress().getPort();
  }

  String url() {
    return "http://" + address();
  }

  void requireLogin(String user, String password) {
    listing.setAuthenticator(
        new BasicAuthenticator("connect", UTF_8) {
          @Override
          public boolean checkCredentials(String givenUser, String givenPassword) {
            return givenUser.equals(user) && givenPassword.equals(password);
          }
        });
  }

  void add(String name, Map<String, String> settings) {
    add(name, settings, Map.of("state", "RUNNING"));
  }

  void add(String name, Map<String, String> settings, Map<String, String> task) {
    Map<String, String> config = new HashMap<>(settings);
    config.put("name", name);
    Object status = Map.of("connector", Map.of("state", "RUNNING"), "tasks", List.of(task));
    connectors.put(name, Map.of("info", Map.of("name", name, "config", config), "status", status));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
