package io.distributary.e2e.services;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** Rewrites queries on their way to a MariaDB server, so that it answers as another would. */
@SuppressWarnings("FutureReturnValueIgnored") // A closed socket is how each thread ends.
final class RewritingProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int HEADER_BYTES = 4;
  private static final String COM_QUERY = "\3";

  private final ServerSocket listener = Io.get(() -> new ServerSocket(0, 100, LOOPBACK));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final UnaryOperator<String> rewrite;

  RewritingProxy(MySqlServer server, UnaryOperator<String> rewrite) {
    this.rewrite = rewrite;
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(() -> Io.run(() -> serve(client, server.port())));
          }
        });
  }

  String url(String database) {
    return "jdbc:mysql://%s:%d/%s?sslMode=DISABLED"
        .formatted(LOOPBACK.getHostAddress(), listener.getLocalPort(), database);
  }

  @Override
  public void close() {
    Io.run(listener::close);
    threads.shutdown();
  }

  private void serve(Socket client, int serverPort) throws IOException {
    try (client;
        Socket server = new Socket(LOOPBACK, serverPort)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      threads.submit(
          () -> {
            try (client) {
              return server.getInputStream().transferTo(client.getOutputStream());
            }
          });
      DataInputStream packets = new DataInputStream(client.getInputStream());
      while (true) {
        // Three bytes of length and one of sequence, which is 0 for a command.
        int header = Integer.reverseBytes(packets.readInt());
        int sequence = header >>> 24;
        String body = new String(packets.readNBytes(header & 0xFFFFFF), ISO_8859_1);
        if (sequence == 0 && body.startsWith(COM_QUERY)) {
          body = COM_QUERY + rewrite.apply(body.substring(1));
        }
        ByteBuffer packet = ByteBuffer.allocate(HEADER_BYTES + body.length());
        packet.order(ByteOrder.LITTLE_ENDIAN).putInt(sequence << 24 | body.length());
        server.getOutputStream().write(packet.put(body.getBytes(ISO_8859_1)).array());
      }
    }
  }
}
