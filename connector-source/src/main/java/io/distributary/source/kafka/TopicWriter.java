package io.distributary.source.kafka;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.JsonBuffer;
import io.distributary.protocol.Key;
import io.distributary.protocol.Limits;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Origin;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.EncodedRow;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.PartitionEnd;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Sends one dataset's messages under one epoch, in the order given, and writes their origin. */
public final class TopicWriter implements Deliveries {
  /** On messages that name no row: the server and table that they were read from. */
  static final String SOURCE_HEADER = "distributary.source";

  /** What Kafka adds to a lone record, at most. */
  private static final int FRAMING_BYTES = 128;

  private final TopicProducer producer;
  private final TimeSource time;
  private final String dataset;
  private final String identity;
  private final String source;
  private final List<Header> sourceHeader;
  private final ReadBoundHeader readBound;
  private final byte[] beforeSeq;
  private final PartitionWriter[] partitions;
  private final JsonBuffer out = new JsonBuffer();
  private TopicFacts topic;

  /** {@code row} gives the epoch, the identity, and where each partition is expected to go on. */
  public TopicWriter(
      TopicProducer producer, TopicFacts topic, MetadataRow row, String source, TimeSource time) {
    this.producer = producer;
    this.time = time;
    this.topic = topic;
    this.dataset = row.dataset();
    this.source = source;
    this.sourceHeader = List.of(new TextHeader(SOURCE_HEADER, source));
    this.identity = row.state().identity();
    this.beforeSeq = Origin.bytesBeforeSeq(dataset, row.epoch());
    List<PartitionEnd> ends = row.state().acknowledged();
    this.readBound = new ReadBoundHeader(ends.size());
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
    topic = fresher;
  }

  /** The rows that are sent from now on were read within this bound. */
  public void setReadBound(String bound) {
    readBound.update(bound);
  }

  /**
   * One of {@code snapshot} and {@code ts}, or both, are {@link Origin#NONE}. Returns the bytes
   * sent.
   */
  public long send(List<EncodedRow> rows, long snapshot, long ts) {
    byte[] afterSeq = Origin.bytesAfterSeq(snapshot, ts);
    Long now = time.nowMs();
    long bytes = 0;
    for (EncodedRow row : rows) {
      PartitionWriter partition = partitions[Key.partitionOf(row.key(), partitions.length)];
      bytes += sendTo(partition, row.key(), row.message(), afterSeq, now);
    }
    return bytes;
  }

  /** Sends a message that names no row to every partition, with the identity and no Kafka key. */
  public void broadcast(Message message, long snapshot, long ts) {
    byte[] encoded = MessageEncoder.encode(message.withIdentity(identity));
    byte[] afterSeq = Origin.bytesAfterSeq(snapshot, ts);
    for (PartitionWriter partition : partitions) {
      sendTo(partition, null, encoded, afterSeq, time.nowMs());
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

  private int sendTo(
      PartitionWriter partition,
      byte @Nullable [] key,
      byte[] message,
      byte[] afterSeq,
      Long timestamp) {
    // The origin opens the object, so the message's own brace is left out.
    byte[] value =
        out.add(beforeSeq)
            .add(Long.toString(partition.sent()))
            .add(afterSeq)
            .add(message, 1, message.length)
            .take();
    requireFits(value.length, key == null ? 0 : key.length);
    partition.send(
        key,
        value,
        timestamp,
        key == null
            ? sourceHeader
            : readBound.next(partition.number(), spareBytes(value.length + key.length)));
    return value.length;
  }

  private long spareBytes(int recordBytes) {
    return Math.min(producer.maxRequestBytes(), topic.maxMessageBytes())
        - FRAMING_BYTES
        - recordBytes;
  }

  private void requireFits(int valueBytes, int keyBytes) {
    long size = (long) valueBytes + keyBytes + FRAMING_BYTES;
    String remedy;
    if (valueBytes > Limits.MESSAGE_BYTES) {
      remedy =
          "the protocol's limit of "
              + Limits.MESSAGE_BYTES
              + "; shorten the row, or leave its large column out with "
              + SourceConfig.COLUMNS_EXCLUDE;
    } else if (size > producer.maxRequestBytes()) {
      remedy =
          "the producer's limit of "
              + producer.maxRequestBytes()
              + "; raise kafka.max.request.size";
    } else if (size > topic.maxMessageBytes()) {
      remedy =
          "the limit of "
              + topic.maxMessageBytes()
              + "; raise max.message.bytes of the topic "
              + topic.name();
    } else {
      return;
    }
    throw new ConnectException(
        "A row of dataset "
            + dataset
            + " takes "
            + size
            + " bytes, past "
            + remedy
            + ", and restart the task");
  }
}
