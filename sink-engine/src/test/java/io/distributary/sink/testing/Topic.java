package io.distributary.sink.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Outgoing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;

/** A topic in memory, for driving a sink's task against a real store without a worker. */
public final class Topic {
  private final String name;
  private final List<NavigableMap<Long, SinkRecord>> logs = new ArrayList<>();
  private final long[] starts;
  private final long[] ends;
  private long earliestTimestamp;

  public Topic(String name, int partitions) {
    this.name = name;
    this.starts = new long[partitions];
    this.ends = new long[partitions];
    for (int partition = 0; partition < partitions; partition++) {
      logs.add(new TreeMap<>());
    }
  }

  public String name() {
    return name;
  }

  public int partitions() {
    return logs.size();
  }

  /** Sends to partition 0, as the other short forms do. Returns the record. */
  public SinkRecord send(String json) {
    return send(0, null, json == null ? null : json.getBytes(UTF_8));
  }

  public SinkRecord send(Outgoing message) {
    return send(0, message.key(), message.value());
  }

  public SinkRecord send(int partition, Object key, Object value) {
    return send(partition, key, value, Map.of());
  }

  public synchronized SinkRecord send(
      int partition, Object key, Object value, Map<String, String> headers) {
    long offset = ends[partition]++;
    long timestamp = Math.max(earliestTimestamp, System.currentTimeMillis());
    SinkRecord record =
        new SinkRecord(
            name, partition, null, key, null, value, offset, timestamp, TimestampType.CREATE_TIME);
    headers.forEach(record.headers()::addString);
    logs.get(partition).put(offset, record);
    return record;
  }

  /** Uses up offsets, as transaction markers and compaction do. */
  public synchronized void skipOffsets(int partition, int count) {
    ends[partition] += count;
  }

  /** Gives further records timestamps that are later by this much. */
  public synchronized void skipTime(long ms) {
    earliestTimestamp = Math.max(earliestTimestamp, System.currentTimeMillis()) + ms;
  }

  /** As retention does. */
  public synchronized void dropHistory() {
    logs.forEach(NavigableMap::clear);
    System.arraycopy(ends, 0, starts, 0, ends.length);
  }

  public synchronized void recreate() {
    Arrays.fill(ends, 0);
    dropHistory();
    earliestTimestamp = Math.max(earliestTimestamp, System.currentTimeMillis()) + 1;
  }

  /** Where a consumer at this offset really is, after {@code auto.offset.reset=earliest}. */
  synchronized long inRange(int partition, long offset) {
    return offset < starts[partition] || offset > ends[partition] ? starts[partition] : offset;
  }

  synchronized List<SinkRecord> fetch(int partition, long offset, int most) {
    return logs.get(partition).tailMap(offset, true).values().stream().limit(most).toList();
  }

  /** The offset after the last record, or -1 if there is none. */
  synchronized long afterLast(int partition) {
    return logs.get(partition).isEmpty() ? -1 : logs.get(partition).lastKey() + 1;
  }
}
