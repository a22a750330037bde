package io.distributary.source.config;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A look at a server, repeated on its own thread. One that fails leaves things as they were. */
public final class Periodic implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Periodic.class);

  private final Thread thread;

  public Periodic(String name, long intervalMs, Runnable look) {
    this.thread = new Thread(() -> repeat(name, intervalMs, look), name);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private static void repeat(String name, long intervalMs, Runnable look) {
    String lastFailure = "";
    while (true) {
      try {
        Thread.sleep(intervalMs);
        look.run();
        lastFailure = "";
      } catch (InterruptedException closed) {
        return;
      } catch (RuntimeException e) {
        if (!Thread.currentThread().isInterrupted() && !e.toString().equals(lastFailure)) {
          log.warn("{}: {}", name, e.getMessage());
        }
        lastFailure = e.toString();
      }
    }
  }
}
