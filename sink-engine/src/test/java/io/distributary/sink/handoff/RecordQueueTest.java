package io.distributary.sink.handoff;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.base.TimeSource;
import io.distributary.sink.metrics.OutageTimer;
import io.distributary.sink.metrics.ReplicaMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordQueueTest {
  private static final int RECORDS = 60_000;
  private static final int LARGEST_POLL = 512;
  // A wait that nothing ends shows as an empty delivery, or as no room.
  private static final long FOR_EVER_MS = 60_000;

  private final PartitionClaim claim =
      new PartitionClaim(
          new TopicPartition("orders", 0),
          new ReplicaMetrics(new OutageTimer(TimeSource.SYSTEM), TimeSource.SYSTEM));

  @ParameterizedTest
  @ValueSource(ints = {1, 300, 5000, 100_000})
  void pollsOfAnySizeArriveInOrderInBoundedBatches(int room) throws Exception {
    RecordQueue queue = new RecordQueue(room, TimeSource.SYSTEM);
    FutureTask<?> task = new FutureTask<>(() -> poll(queue, new Random(room)));
    new Thread(task).start();
    List<Long> offsets = new ArrayList<>();
    while (offsets.size() < RECORDS) {
      List<IncomingRecord> batch = queue.take(FOR_EVER_MS).records();
      assertThat(batch.size()).isBetween(1, room + LARGEST_POLL);
      batch.forEach(incoming -> offsets.add(incoming.offset()));
    }
    task.get();
    assertThat(offsets).isEqualTo(LongStream.range(0, RECORDS).boxed().toList());
  }

  @Test
  void aRecordLargerThanABatchLeavesNoRoomUntilItIsWritten() throws InterruptedException {
    RecordQueue queue = new RecordQueue(100, TimeSource.SYSTEM);
    queue.add(List.of(incoming(0), incoming(1)), 2, 120, 60);
    queue.take(0);
    assertThat(queue.awaitRoom(0)).isTrue();
    queue.noteWritten();

    queue.add(List.of(incoming(2)), 1, 120, 120);
    queue.take(0);
    assertThat(queue.awaitRoom(0)).isFalse();
    queue.noteWritten();
    assertThat(queue.awaitRoom(0)).isTrue();
  }

  /** Each record counts as one byte. Some polls are passed over, and some end in a lull. */
  private boolean poll(RecordQueue queue, Random random) throws InterruptedException {
    for (long from = 0, to; from < RECORDS; from = to) {
      to = Math.min(RECORDS, from + 1 + random.nextInt(LARGEST_POLL >> random.nextInt(9)));
      List<IncomingRecord> poll = LongStream.range(from, to).mapToObj(this::incoming).toList();
      queue.add(poll, random.nextInt(5) == 0 ? 0 : poll.size(), poll.size(), 1);
      assertThat(queue.awaitRoom(FOR_EVER_MS)).isTrue();
      if (random.nextInt(100) == 0) {
        Thread.sleep(random.nextInt(15));
      }
    }
    return true;
  }

  private IncomingRecord incoming(long offset) {
    return new IncomingRecord(
        claim,
        "orders",
        offset,
        0,
        Discontinuity.NONE,
        null,
        DatasetHeaders.NONE,
        List.of(),
        null,
        null,
        null);
  }
}
