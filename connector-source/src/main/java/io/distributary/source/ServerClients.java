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
import io.distributary.source.state.MySqlMetadataStore;
import java.util.List;
import java.util.concurrent.Executor;

/** The clients of the real MySQL server and Kafka cluster that the settings name. */
record ServerClients(
    SourceConfig config, MySqlPool pool, MySqlMetadataStore metadata, Standby standby)
    implements SourceClients {
  @Override
  public List<String> claimable(List<String> datasets, int assigned) {
    metadata.allowSilence(standby.silenceMs(assigned));
    return standby.claimable(datasets, metadata.holder().server());
  }

  @Override
  public void claimed(List<String> datasets) {
    standby.claimed(datasets);
  }

  @Override
  public Executor joining() {
    return job -> {
      Thread thread = new Thread(job, "distributary-joins-" + config.name());
      thread.setDaemon(true);
      thread.start();
    };
  }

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
