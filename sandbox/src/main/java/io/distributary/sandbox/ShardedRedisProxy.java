package io.distributary.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * A mock of a managed Redis that has shards behind one address. It is a Cluster of one node, whose
 * greeting says "standalone", so it answers CROSSSLOT to a transaction across slots.
 */
public final class ShardedRedisProxy implements AutoCloseable {
  private static final String MODE = "$4\r\nmode\r\n";

  private final RedisCluster cluster = new RedisCluster(1);
  private final ServerSocket listener =
      Io.get(() -> new ServerSocket(0, 0, InetAddress.getLoopbackAddress()));

  public ShardedRedisProxy() {
    inBackground(this::accept);
  }

  public String url() {
    return "redis://" + listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
  }

  @Override
  public void close() {
    Io.run(listener::close);
    cluster.close();
  }

  private void accept() {
    RedisServer node = cluster.nodes().get(0);
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(node.host(), node.port());
        inBackground(() -> pass(client, server));
        inBackground(() -> pass(server, client));
      }
    } catch (IOException closed) {
      // The proxy is done with.
    }
  }

  /** The greeting is one small reply, so it comes in one read. */
  private static void pass(Socket from, Socket to) {
    try (from;
        to) {
      InputStream in = from.getInputStream();
      byte[] buffer = new byte[8192];
      for (int count; (count = in.read(buffer)) > 0; ) {
        String text = new String(buffer, 0, count, ISO_8859_1);
        String disguised = text.replace(MODE + "$7\r\ncluster", MODE + "$10\r\nstandalone");
        to.getOutputStream().write(disguised.getBytes(ISO_8859_1));
      }
    } catch (IOException closed) {
      // One side has gone, and the other goes with it.
    }
  }

  private static void inBackground(Runnable job) {
    Thread thread = new Thread(job, "sharded-redis-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
