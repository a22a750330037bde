package io.distributary.source.kafka;

import io.distributary.protocol.Limits;
import io.distributary.source.config.SourceConfig;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A producer of the task's own. A plugin cannot configure the worker's, which sends one 16 KB batch
 * at a time and may duplicate it.
 *
 * <p>Large records go uncompressed, through a second producer. A consumer limits a poll by its
 * compressed bytes and to 500 records, which a sink cannot change, and unpacks all of it at once.
 */
public final class KafkaRecordSender implements RecordSender {
  /** The protocol's largest message, with its key and framing. */
  static final int LARGEST_REQUEST = Limits.MESSAGE_BYTES + 64 * 1024;

  private static final String MAX_REQUEST_SIZE = "max.request.size";
  private static final String BUFFER_MEMORY = "buffer.memory";
  private static final String BATCH_SIZE = "batch.size";
  private static final Duration PATIENCE_AT_RESIZING = Duration.ofSeconds(1);

  private static final String CLIENT_ID = "client.id";
  private static final int LONGEST_BLOCK_MS = 10_000;
  private static final int TOPICS_A_LOOK_UP = 32;

  // A poll of 500 such records unpacks to 16 MiB.
  private static final int LARGEST_COMPRESSED_VALUE = 32 * 1024;

  // A change of producer waits for all that is in flight, so it must be rare.
  private static final int SMALL_RECORDS_BEFORE_COMPRESSING = 10_000;

  private final Map<String, Object> settings = new HashMap<>();
  private volatile KafkaProducer<byte[], byte[]> compressing;

  /** The topics that go uncompressed, and how many small records each has had in a row. */
  private final Map<String, Integer> smallRuns = new HashMap<>();

  private @Nullable KafkaProducer<byte[], byte[]> plain;
  private boolean closed;
  private final long maxRequestBytes;

  public KafkaRecordSender(SourceConfig config) {
    settings.put(BATCH_SIZE, 256 * 1024);
    settings.put(BUFFER_MEMORY, 32 * 1024 * 1024);
    settings.put("linger.ms", 1);
    settings.put("compression.type", "lz4");
    settings.put("send.buffer.bytes", -1);
    settings.put("max.block.ms", LONGEST_BLOCK_MS);
    settings.put("delivery.timeout.ms", Integer.MAX_VALUE);
    settings.put(MAX_REQUEST_SIZE, LARGEST_REQUEST);
    settings.putAll(config.texts("producer.override."));
    settings.putAll(config.texts("kafka."));
    settings.put("acks", "all");
    settings.put("enable.idempotence", true);
    settings.remove("transactional.id");
    this.compressing = producerWith(settings);
    this.maxRequestBytes = Math.min(number(MAX_REQUEST_SIZE), number(BUFFER_MEMORY));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  public void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    producerFor(record).send(record, callback);
  }

  /**
   * The producer asks for one new topic at a time, and each answer costs it time for all the topics
   * that it knows. Those that several threads wait for share a request.
   */
  @Override
  public void lookUp(Collection<String> topics) throws InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(TOPICS_A_LOOK_UP, KafkaRecordSender::daemon);
    try {
      // A failure comes again with the topic's first record.
      var unused =
          threads.invokeAll(
              topics.stream()
                  .map(
                      topic ->
                          Executors.callable((Runnable) () -> compressing.partitionsFor(topic)))
                  .toList(),
              LONGEST_BLOCK_MS,
              TimeUnit.MILLISECONDS);
    } finally {
      threads.shutdownNow();
    }
  }

  @Override
  public long maxRequestBytes() {
    return maxRequestBytes;
  }

  /** The producer splits a batch that is refused into ones of its usual size, and so for ever. */
  @Override
  public synchronized boolean keepBatchesWithin(long maxMessageBytes) {
    long safeBytes = maxMessageBytes - maxMessageBytes / 4;
    if (closed || number(BATCH_SIZE) <= safeBytes) {
      return false;
    }
    settings.put(BATCH_SIZE, (int) safeBytes);
    compressing.close(PATIENCE_AT_RESIZING);
    if (plain != null) {
      plain.close(PATIENCE_AT_RESIZING);
      plain = null;
    }
    compressing = producerWith(settings);
    return true;
  }

  @Override
  public void close(Duration patience) {
    KafkaProducer<byte[], byte[]> second;
    synchronized (this) {
      closed = true;
      second = plain;
    }
    try {
      compressing.close(patience);
    } finally {
      if (second != null) {
        second.close(patience);
      }
    }
  }

  private KafkaProducer<byte[], byte[]> producerFor(ProducerRecord<byte[], byte[]> record) {
    String topic = record.topic();
    Integer smallRun = smallRuns.isEmpty() ? null : smallRuns.get(topic);
    if (record.value().length > LARGEST_COMPRESSED_VALUE) {
      if (smallRun == null) {
        drain(compressing);
      }
      smallRuns.put(topic, 0);
    } else if (smallRun == null) {
      return compressing;
    } else if (smallRun < SMALL_RECORDS_BEFORE_COMPRESSING) {
      smallRuns.put(topic, smallRun + 1);
    } else {
      drain(plain());
      smallRuns.remove(topic);
      return compressing;
    }
    return plain();
  }

  private long number(String setting) {
    return Long.parseLong(String.valueOf(settings.get(setting)).strip());
  }

  private synchronized KafkaProducer<byte[], byte[]> plain() {
    if (closed) {
      throw new KafkaException("The producer is closed");
    }
    if (plain == null) {
      Map<String, Object> its = new HashMap<>(settings);
      its.put("compression.type", "none");
      its.computeIfPresent(CLIENT_ID, (name, id) -> id + "-uncompressed");
      plain = producerWith(its);
    }
    return plain;
  }

  /**
   * Keeps a partition's order from one producer to the other. A flush alone could last for ever.
   */
  private static void drain(KafkaProducer<byte[], byte[]> producer) {
    try {
      CompletableFuture.runAsync(producer::flush, flush -> daemon(flush).start())
          .get(LONGEST_BLOCK_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw new KafkaException(e.getCause());
    } catch (TimeoutException e) {
      throw new org.apache.kafka.common.errors.TimeoutException(
          "Records were not acknowledged within " + LONGEST_BLOCK_MS + " ms.");
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "distributary-producer-wait");
    thread.setDaemon(true);
    return thread;
  }

  private static KafkaProducer<byte[], byte[]> producerWith(Map<String, Object> settings) {
    try {
      return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw KafkaFailures.of(
          "set up a producer from the kafka.* settings", SourceConfig.BOOTSTRAP_SERVERS, e);
    }
  }
}
