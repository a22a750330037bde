package io.distributary.simulation;

import io.distributary.base.SettingException;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.kafka.TopicMonitor;
import io.distributary.source.kafka.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;

/** The source's admin client and consumer. The topics exist, with all their partitions. */
record TopicClientsModel(KafkaModel kafka, Faults faults)
    implements TopicAdmin, TopicMonitor, TopicReader {
  @Override
  public Map<String, TopicFacts> ensure(
      Set<String> topics, BiConsumer<String, SettingException> onRefusal) {
    return faults.call("describing topics", () -> describe(topics));
  }

  @Override
  public void grow(String topic, int partitions) {
    throw new AssertionError(topic + " has its " + partitions + " partitions already");
  }

  @Override
  public Map<String, TopicFacts> configure(Set<String> topics) {
    return Map.of();
  }

  @Override
  public TopicMonitor monitor() {
    return this;
  }

  @Override
  public void watch(TopicFacts topic) {}

  @Override
  public void forget(String topic) {}

  @Override
  public TopicFacts latest(String topic) {
    return kafka.topic(topic).facts();
  }

  @Override
  public Map<TopicPartition, TopicReader.Obstacle> read(List<TopicReader.OffsetRange> ranges) {
    return faults.call(
        "reading a topic",
        () -> {
          Map<TopicPartition, TopicReader.Obstacle> obstacles = new HashMap<>();
          for (TopicReader.OffsetRange range : ranges) {
            KafkaModel.PartitionLog log = kafka.log(range.partition());
            if (range.from() < log.start || range.to() > log.end()) {
              obstacles.put(range.partition(), TopicReader.Obstacle.DROPPED);
              continue;
            }
            int offset = (int) range.from();
            while (offset < range.to()
                && range.visitor().test(consumed(log.records.get(offset), offset))) {
              offset++;
            }
          }
          return obstacles;
        });
  }

  @Override
  public void close() {}

  private Map<String, TopicFacts> describe(Set<String> topics) {
    Map<String, TopicFacts> facts = new HashMap<>();
    topics.forEach(topic -> facts.put(topic, kafka.topic(topic).facts()));
    return facts;
  }

  private static ConsumerRecord<byte[], byte[]> consumed(
      ProducerRecord<byte[], byte[]> record, long offset) {
    return new ConsumerRecord<>(
        record.topic(),
        record.partition(),
        offset,
        record.timestamp(),
        TimestampType.CREATE_TIME,
        0,
        0,
        record.key(),
        record.value(),
        record.headers(),
        Optional.empty());
  }
}
