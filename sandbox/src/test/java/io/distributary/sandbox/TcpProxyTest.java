package io.distributary.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TcpProxyTest {
  @AutoClose private final RedisServer redis = new RedisServer().start();
  @AutoClose private final TcpProxy proxy = new TcpProxy(redis.port());

  @Test
  void cutBeforeKeepsTheCommandFromTheServer() throws Exception {
    Future<?> sprung = proxy.cutBefore("incr");
    assertThatThrownBy(() -> throughProxy("INCR", "n")).hasMessageContaining("closed");
    sprung.get();
    assertThat(throughProxy("INCR", "n")).isEqualTo("1");
  }

  @Test
  void cutAfterKeepsTheReplyFromTheClient() throws Exception {
    Future<?> sprung = proxy.cutAfter("incr");
    assertThatThrownBy(() -> throughProxy("INCR", "n")).hasMessageContaining("closed");
    sprung.get();
    Await.until("the command to arrive", () -> redis.call("GET", "n").equals("1"));
  }

  @Test
  void refusesUntilRestored() {
    proxy.refuse();
    assertThatThrownBy(() -> throughProxy("PING")).isInstanceOf(SandboxException.class);
    proxy.restore();
    assertThat(throughProxy("PING")).isEqualTo("PONG");
  }

  @Test
  void leadsToAnotherServerOnceSwitched() {
    try (RedisServer other = new RedisServer().start()) {
      other.call("SET", "k", "other");
      proxy.switchTo(other.port());
      assertThat(throughProxy("GET", "k")).isEqualTo("other");
    }
  }

  @Test
  void stallsUntilRestoredAndCutsOpenConnections() throws IOException {
    try (Socket socket = new Socket(redis.host(), proxy.port())) {
      proxy.stall();
      socket.getOutputStream().write("PING\r\n".getBytes(UTF_8));
      socket.setSoTimeout(200);
      assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
      proxy.restore();
      socket.setSoTimeout(0);
      assertThat(socket.getInputStream().readNBytes(7)).asString(UTF_8).isEqualTo("+PONG\r\n");
      proxy.cut();
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  private String throughProxy(Object... words) {
    return RedisServer.cli("-h", redis.host(), "-p", proxy.port()).add(words).run().strip();
  }
}
