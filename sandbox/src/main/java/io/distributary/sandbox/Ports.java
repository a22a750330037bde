package io.distributary.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Free loopback ports. */
public final class Ports {
  public static final String HOST = "127.0.0.1";

  // Below the kernel's ephemeral range, so that no client takes a port while its server is down.
  private static final int FIRST = 12_000;
  private static final int LAST = 32_000;
  private static final Set<Integer> GIVEN = new HashSet<>();

  /** A JVM locks the byte at each of its ports, which may be unbound for a long time. */
  private static final FileChannel RESERVATIONS = Cache.lockFile("ports");

  private Ports() {}

  /** A port that is free now, and that no running sandbox has given out before. */
  public static synchronized int free() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
      if (GIVEN.add(port)
          && Io.get(() -> RESERVATIONS.tryLock(port, 1, false) != null)
          && isFree(port)) {
        return port;
      }
    }
  }

  private static boolean isFree(int port) {
    try {
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
