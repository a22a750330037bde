package io.distributary.source.capture.binlog;

import java.io.IOException;
import org.apache.kafka.connect.errors.ConnectException;

/** The thread that reads the binlog into the queue. */
final class BinlogStream implements AutoCloseable {
  private final BinlogFiles files;
  private final Thread thread;
  private volatile DumpConnection dump;

  BinlogStream(
      BinlogFiles files, ChangeRecorder recorder, EventReader reader, BinlogChangeQueue queue) {
    this.files = files;
    this.dump = files.open(recorder.position());
    this.thread =
        new Thread(
            () -> run(recorder, reader, queue), "distributary-binlog-" + files.config().name());
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    thread.interrupt();
    dump.close();
  }

  private void run(ChangeRecorder recorder, EventReader reader, BinlogChangeQueue queue) {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        try {
          reader.read(dump.nextEvent());
        } catch (TornFileException neverCommitted) {
          dump.close();
          dump = files.open(files.startAfter(recorder.position().file()));
          reader.startOver();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      queue.fail(DumpConnection.outage(e));
    } catch (RuntimeException e) {
      queue.fail(e);
    } catch (Error e) {
      queue.fail(new ConnectException("The binlog's reader failed", e));
    } finally {
      dump.close();
    }
  }
}
