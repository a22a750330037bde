package io.distributary.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Stands between clients and a loopback server, and breaks the network on request. */
public final class TcpProxy implements AutoCloseable {
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = Io.get(() -> new ServerSocket(0, 100, LOOPBACK));
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
  private volatile @Nullable Watch watch;
  private volatile int serverPort;
  private volatile boolean refusing;
  private boolean stalled;

  private record Trap(String text, boolean delivers, CompletableFuture<Void> sprung) {}

  private record Watch(String text, Runnable action) {}

  public TcpProxy(int serverPort) {
    this.serverPort = serverPort;
    background(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** {@code host:port}. */
  public String address() {
    return Ports.HOST + ":" + port();
  }

  public boolean hasConnections() {
    return !sockets.isEmpty();
  }

  /** Closes every open connection. New ones work. */
  public void cut() {
    sockets.forEach(this::drop);
  }

  /** Closes every open connection, and leads new ones to another server, as a failover does. */
  public void switchTo(int otherPort) {
    serverPort = otherPort;
    cut();
  }

  /** Closes every open connection, and each new one, until {@link #restore}. */
  public void refuse() {
    refusing = true;
    cut();
  }

  /** Holds all bytes back, in both directions, until {@link #restore}. */
  public synchronized void stall() {
    stalled = true;
  }

  public synchronized void restore() {
    refusing = false;
    stalled = false;
    notifyAll();
  }

  /**
   * Cuts the next connection whose client sends this text, in any letter case, so that the server
   * never gets it whole. The result completes when that has happened.
   */
  public CompletableFuture<Void> cutBefore(String text) {
    return arm(text, false);
  }

  /** Like {@link #cutBefore}, but the server gets the text, and the client never gets the reply. */
  public CompletableFuture<Void> cutAfter(String text) {
    return arm(text, true);
  }

  /**
   * Runs the action whenever a client sends this text, before the server gets it whole. It replaces
   * any earlier one, and holds only that connection up.
   */
  public void beforeEach(String text, Runnable action) {
    watch = new Watch(text.toLowerCase(Locale.ROOT), action);
  }

  @Override
  public void close() {
    Io.run(listener::close);
    cut();
    restore();
  }

  private CompletableFuture<Void> arm(String text, boolean delivers) {
    Trap armed = new Trap(text.toLowerCase(Locale.ROOT), delivers, new CompletableFuture<>());
    trap.set(armed);
    return armed.sprung();
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      sockets.add(client);
      background(() -> serve(client));
    }
  }

  private void serve(Socket client) throws IOException, InterruptedException {
    Socket server = new Socket();
    sockets.add(server);
    try {
      if (!refusing) {
        server.connect(new InetSocketAddress(LOOPBACK, serverPort));
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
        background(() -> forwardReplies(server, client));
        forwardRequests(client, server);
      }
    } finally {
      drop(client);
      // Only half closed: a reset could make the server discard requests that it has not yet read.
      if (server.isConnected() && !server.isClosed()) {
        server.shutdownOutput();
      } else {
        drop(server);
      }
    }
  }

  private void forwardRequests(Socket client, Socket server)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[BUFFER_BYTES];
    String recent = "";
    String watched = "";
    for (int length; (length = read(client, buffer)) >= 0; ) {
      Watch watching = watch;
      if (watching != null) {
        watched = latest(watched, watching.text(), buffer, length);
        if (watched.contains(watching.text())) {
          watching.action().run();
        }
      }
      Trap armed = trap.get();
      if (armed == null) {
        recent = "";
      } else {
        recent = latest(recent, armed.text(), buffer, length);
        if (recent.contains(armed.text()) && trap.compareAndSet(armed, null)) {
          drop(client);
          server.getOutputStream().write(buffer, 0, armed.delivers() ? length : 0);
          armed.sprung().complete(null);
          return;
        }
      }
      server.getOutputStream().write(buffer, 0, length);
    }
  }

  /** What has just been read, with enough of what came before it for a text to straddle the two. */
  private static String latest(String before, String text, byte[] buffer, int length) {
    return before.substring(Math.max(0, before.length() - text.length() + 1))
        + new String(buffer, 0, length, ISO_8859_1).toLowerCase(Locale.ROOT);
  }

  private void forwardReplies(Socket server, Socket client)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[BUFFER_BYTES];
    try {
      for (int length; (length = read(server, buffer)) >= 0; ) {
        client.getOutputStream().write(buffer, 0, length);
      }
    } finally {
      drop(client);
      drop(server);
    }
  }

  private int read(Socket from, byte[] buffer) throws IOException, InterruptedException {
    int length = from.getInputStream().read(buffer);
    synchronized (this) {
      while (stalled) {
        wait();
      }
    }
    return length;
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    Io.run(socket::close);
  }

  private static void background(Io.IoAction step) {
    Thread thread =
        new Thread(
            () -> {
              try {
                step.run();
              } catch (Exception closed) {
                // A closed socket is how each of these threads ends.
              }
            },
            "tcp-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
