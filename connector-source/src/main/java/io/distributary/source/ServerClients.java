package io.distributary.source;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.kafka.KafkaRecordSender;
import io.distributary.source.kafka.KafkaTopicAdmin;
import io.distributary.source.kafka.KafkaTopicReader;
import io.distributary.source.kafka.RecordSender;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicReader;
import io.distributary.source.publish.DatasetServer;
import io.distributary.source.publish.SourceClients;
import io.distributary.source.state.MetadataStore;

/** The clients of the real MySQL server and Kafka cluster that the settings name. */
record ServerClients(SourceConfig config, MySqlPool pool, MetadataStore metadata)
    implements SourceClients {
  @Override
  public TopicReader topicReader() {
    return new KafkaTopicReader(config);
  }

  @Override
  public DatasetServer connectToDatabase() {
    return new MySqlDatasetServer(
        config, pool, pool.call("connect to MySQL", ServerInfo::of), metadata);
  }

  @Override
  public TopicAdmin openTopicAdmin() {
    return new KafkaTopicAdmin(config);
  }

  @Override
  public RecordSender openSender() {
    return new KafkaRecordSender(config);
  }
}
