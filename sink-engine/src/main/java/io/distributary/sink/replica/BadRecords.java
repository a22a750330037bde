package io.distributary.sink.replica;

import io.distributary.protocol.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What becomes of bad records: dead letters under {@code errors.tolerance=all}, else a stop. */
final class BadRecords {
  private static final Logger log = LoggerFactory.getLogger(BadRecords.class);

  private final boolean tolerated;
  private final @Nullable ErrantRecordReporter reporter;

  BadRecords(boolean tolerated, @Nullable ErrantRecordReporter reporter) {
    this.tolerated = tolerated;
    this.reporter = reporter;
  }

  boolean areTolerated() {
    return tolerated;
  }

  /** Stops the task just before a bad record. */
  static final class Stop extends DataException {
    private static final long serialVersionUID = 1L;

    Stop(PendingRecord pending) {
      super(
          describe(pending)
              + ". All records before it are written, or of a dataset all but the last transactions. To go on, remove the cause and restart the"
              + " task, move past the record with Connect's offsets API, or set"
              + " errors.tolerance=all with a dead-letter topic");
    }
  }

  /** Returns once Kafka has the dead letters, so that the offset may move past them. */
  void report(List<PendingRecord> records) {
    List<Future<Void>> sent = new ArrayList<>();
    for (PendingRecord pending : records) {
      if (pending.outcome() == PendingRecord.Outcome.REJECTED && !pending.reported) {
        pending.reported = true;
        if (sent.isEmpty()) {
          log.warn("{}", describe(pending));
        }
        if (reporter != null) {
          sent.add(
              reporter.report(
                  pending.record().record(), new BadRecordException(describe(pending))));
        }
      }
    }
    if (sent.size() > 1) {
      log.warn("{} more bad records were reported with it", sent.size() - 1);
    }
    try {
      for (Future<Void> letter : sent) {
        letter.get();
      }
    } catch (ExecutionException e) {
      throw new ConnectException("Cannot write to the dead-letter topic", e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The task is stopping");
    }
  }

  private static String describe(PendingRecord pending) {
    return "Bad record at " + pending.record().coordinates() + ": " + pending.cause();
  }
}
