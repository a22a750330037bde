package io.distributary.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Origin;
import io.distributary.source.dataset.EncodedRow;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.PartitionEnd;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Sends one dataset's messages under one epoch, in the order given, and writes their origin. */
public final class TopicWriter implements Deliveries {
  /** On messages that name no row: the server and table that they were read from. */
  static final String SOURCE_HEADER = "distributary.source";

  private final TopicProducer producer;
  private final TimeSource time;
  private final String dataset;
  private final String identity;
  private final String source;
  private final @Nullable TopicMarks marks;
  private final ReadBoundHeader readBound;
  private final byte[] beforeSeq;
  private final PartitionWriter[] partitions;
  private TopicFacts topic;
  private MessageLimits limits;
  private long lastTs;
  private long lastServedWait;
  private boolean keepsBack;

  /** Of the dataset as a whole. Its schema is broadcast before any row is read. */
  private @Nullable Location location;

  /**
   * {@code row} gives the epoch, the identity, and where each partition is expected to go on.
   * Without {@code cuts} it marks none.
   */
  public TopicWriter(
      TopicProducer producer,
      TopicFacts topic,
      MetadataRow row,
      String source,
      @Nullable CutLog cuts,
      TimeSource time) {
    this.producer = producer;
    this.time = time;
    this.topic = topic;
    this.dataset = row.dataset();
    this.source = source;
    this.identity = row.state().identity();
    this.beforeSeq = Origin.bytesBeforeSeq(dataset, row.epoch());
    this.lastTs = row.state().progress().caughtUpMs();
    this.limits = new MessageLimits(producer, topic, beforeSeq.length);
    producer.keepBatchesWithin(topic.maxMessageBytes());
    List<PartitionEnd> ends = row.state().acknowledged();
    this.readBound = new ReadBoundHeader(ends.size());
    this.marks = cuts == null ? null : new TopicMarks(cuts, ends.size());
    this.partitions = new PartitionWriter[ends.size()];
    Arrays.setAll(
        partitions, i -> new PartitionWriter(producer, topic.name(), i, row.epoch(), ends.get(i)));
  }

  public TopicFacts topic() {
    return topic;
  }

  /** The server and table that this task reads the dataset from. */
  public String source() {
    return source;
  }

  public void update(TopicFacts fresher) {
    if (fresher.maxMessageBytes() < topic.maxMessageBytes()) {
      producer.keepBatchesWithin(fresher.maxMessageBytes());
    }
    topic = fresher;
    limits = new MessageLimits(producer, fresher, beforeSeq.length);
  }

  /** The time on the last message that had one, for a message that tells nothing new of capture. */
  public long lastTs() {
    return lastTs > 0 ? lastTs : time.nowMs();
  }

  /** The rows that are sent from now on were read within this bound. */
  public void setReadBound(String bound) {
    readBound.update(bound);
  }

  /**
   * One of {@code snapshot} and {@code ts}, or both, are {@link Origin#NONE}. Returns the bytes
   * sent.
   *
   * @param withheld takes each row that came with a fault, or that has one now since it is too
   *     large
   */
  public long send(List<EncodedRow> rows, long snapshot, long ts, Consumer<EncodedRow> withheld) {
    byte[] afterSeq = afterSeq(snapshot, ts);
    Long now = time.nowMs();
    long bytes = 0;
    for (EncodedRow row : rows) {
      if (row.fault() != null) {
        withheld.accept(row);
      } else if (row.spelled()) {
        String excess = limits.excessOf(row.message().length, row.key().length);
        if (excess == null) {
          bytes += sendRow(row, afterSeq, now, snapshot == Origin.NONE);
        } else {
          withheld.accept(row.withheld(excess));
        }
      }
    }
    return bytes;
  }

  /** Sends a message that names no row to every partition, with the identity and no Kafka key. */
  public void broadcast(Message message, long snapshot, long ts) {
    ConnectException refusal = refusalOf(message);
    if (refusal != null) {
      throw refusal;
    }
    location = message.location();
    byte[] encoded = MessageEncoder.encode(message.withIdentity(identity));
    byte[] afterSeq = afterSeq(snapshot, ts);
    for (PartitionWriter partition : partitions) {
      sendWithoutKey(partition, encoded, afterSeq, withoutMark());
    }
  }

  /**
   * {@code servedWait} is the id of the last request of {@code distributary wait} that it answers,
   * or 0.
   */
  public void sendHeartbeat(long generation, long ts, long servedWait) {
    lastServedWait = servedWait;
    byte[] encoded = MessageEncoder.encode(heartbeatOf(generation));
    byte[] afterSeq = afterSeq(Origin.NONE, ts);
    for (PartitionWriter partition : partitions) {
      List<Header> headers = new ArrayList<>();
      if (marks != null) {
        headers.add(marks.next(partition.number()));
      }
      if (servedWait > 0) {
        headers.add(new TextHeader(Origin.WAIT_HEADER, Long.toString(servedWait)));
      }
      sendWithoutKey(partition, encoded, afterSeq, headers);
    }
  }

  /** Messages that name no row wait from now on, until {@link #sendKeptBack}. */
  public void keepBack() {
    keepsBack = true;
  }

  public void sendKeptBack() {
    keepsBack = false;
    Arrays.stream(partitions).forEach(PartitionWriter::sendKeptBack);
  }

  /** As in the last {@link #sendHeartbeat}. */
  public long servedWait() {
    return lastServedWait;
  }

  /** Has sinks wait for each partition's mark of the next cut, if it marks cuts. */
  public void touchAll() {
    if (marks != null) {
      marks.touchAll();
    }
  }

  /** Only for a writer that marks cuts. */
  public TopicMarks marks() {
    return Objects.requireNonNull(marks);
  }

  /**
   * Sends the rows that were kept back, and the marks that the last cut has made due: on such a row
   * where it has room, else on a heartbeat. Before its first snapshot a dataset has no copy to
   * tell.
   */
  public void sendMarks(long generation) {
    for (PartitionWriter partition : partitions) {
      if (location != null && generation > 0 && marks().owesMark(partition.number())) {
        TextHeader mark = marks().next(partition.number());
        ProducerRecord<byte[], byte[]> last = partition.lastKeptBack();
        if (last != null && limits.hasRoomFor(mark, last)) {
          last.headers().add(mark);
        } else {
          byte[] heartbeat = MessageEncoder.encode(heartbeatOf(generation));
          sendWithoutKey(partition, heartbeat, afterSeq(Origin.NONE, lastTs()), List.of(mark));
        }
      }
      partition.sendKeptBack();
    }
  }

  /** Why a message that names no row cannot be sent, or null. */
  public @Nullable ConnectException refusalOf(Message message) {
    String excess = excessWithoutKey(MessageEncoder.encode(message.withIdentity(identity)));
    return excess == null
        ? null
        : new ConnectException(
            "Cannot publish the %s of dataset %s: %s"
                .formatted(message.action().text(), dataset, excess));
  }

  /** Tells the row's partition that the row exists, unless its key alone is too large. */
  public void announceWithheld(byte[] key, long generation) {
    byte[] encoded =
        MessageEncoder.encode(heartbeatOf(generation).withholding(new String(key, UTF_8)));
    if (excessWithoutKey(encoded) == null) {
      sendWithoutKey(partitionOf(key), encoded, afterSeq(Origin.NONE, lastTs()), withoutMark());
    }
  }

  @Override
  public Deliveries.Receipt receipt() {
    long[] sent = new long[partitions.length];
    Arrays.setAll(sent, i -> partitions[i].sent());
    return () -> {
      for (int i = 0; i < sent.length; i++) {
        if (!partitions[i].hasAcknowledged(sent[i])) {
          return false;
        }
      }
      return true;
    };
  }

  @Override
  public List<PartitionEnd> acknowledgedEnds() {
    PartitionEnd[] ends = new PartitionEnd[partitions.length];
    Arrays.setAll(ends, i -> partitions[i].acknowledgedEnd());
    return List.of(ends);
  }

  /** For each partition, an offset that the next message will not lie before. */
  public List<Long> offsets() {
    return Arrays.stream(partitions).map(PartitionWriter::nextOffset).toList();
  }

  /**
   * Each partition's oldest jump. Nothing more counts as acknowledged until it has been {@link
   * #explained}.
   */
  public List<OffsetJump> jumps() {
    List<OffsetJump> jumps = new ArrayList<>();
    for (PartitionWriter partition : partitions) {
      OffsetJump jump = partition.firstJump();
      if (jump != null) {
        jumps.add(jump);
      }
    }
    return jumps;
  }

  public void explained(OffsetJump jump) {
    partitions[jump.partition().partition()].firstJumpExplained();
  }

  private PartitionWriter partitionOf(byte[] key) {
    return partitions[Key.partitionOf(key, partitions.length)];
  }

  private byte[] afterSeq(long snapshot, long ts) {
    lastTs = ts == Origin.NONE ? lastTs : ts;
    return Origin.bytesAfterSeq(snapshot, ts);
  }

  /** The headers that tell sinks of a message without a row that it ends no cut. */
  private List<Header> withoutMark() {
    return marks == null ? List.of() : List.of(TopicMarks.NO_MARK);
  }

  private Message heartbeatOf(long generation) {
    return new Message(
            Objects.requireNonNull(location), Action.HEARTBEAT, new Entity.Heartbeat(generation))
        .withIdentity(identity);
  }

  private int sendRow(EncodedRow row, byte[] afterSeq, Long timestamp, boolean isChange) {
    PartitionWriter partition = partitionOf(row.key());
    byte[] value = withOrigin(partition, row.message(), afterSeq);
    List<Header> headers =
        readBound.next(partition.number(), limits.spareBytes(value.length + row.key().length));
    if (marks == null || !marks.gathers(value.length)) {
      partition.sendKeptBack();
    }
    partition.keepBack(row.key(), value, timestamp, headers);
    if (marks != null && isChange) {
      marks.touch(partition.number());
    }
    if (marks == null || !marks.isEndNear()) {
      partition.sendKeptBack();
    }
    return value.length;
  }

  private void sendWithoutKey(
      PartitionWriter partition, byte[] message, byte[] afterSeq, List<Header> more) {
    List<Header> headers = new ArrayList<>(List.of(new TextHeader(SOURCE_HEADER, source)));
    headers.addAll(more);
    partition.keepBack(null, withOrigin(partition, message, afterSeq), time.nowMs(), headers);
    if (!keepsBack) {
      partition.sendKeptBack();
    }
  }

  private byte[] withOrigin(PartitionWriter partition, byte[] message, byte[] afterSeq) {
    byte[] seq = Long.toString(partition.sent()).getBytes(UTF_8);
    // The origin opens the object, so the message's own brace is left out.
    return ByteBuffer.allocate(beforeSeq.length + seq.length + afterSeq.length + message.length - 1)
        .put(beforeSeq)
        .put(seq)
        .put(afterSeq)
        .put(message, 1, message.length - 1)
        .array();
  }

  private @Nullable String excessWithoutKey(byte[] message) {
    return limits.excessOf(
        message.length,
        SOURCE_HEADER.length() + source.getBytes(UTF_8).length + TopicMarks.NO_MARK.bytes());
  }
}
