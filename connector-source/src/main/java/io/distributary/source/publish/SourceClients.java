package io.distributary.source.publish;

import io.distributary.source.kafka.RecordSender;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicReader;
import io.distributary.source.state.MetadataStore;
import java.util.List;
import java.util.concurrent.Executor;

/** All that a session reaches outside its task. The session closes what it opens. */
public interface SourceClients {
  MetadataStore metadata();

  /**
   * Those that this task need not leave to another one. {@code assigned} counts all that it has.
   */
  List<String> claimable(List<String> datasets, int assigned);

  /** From now on, a row of these that names another task has been taken from this one. */
  void claimed(List<String> datasets);

  /** Runs, off the task's thread, the search for new datasets and their takeover. */
  Executor joining();

  TopicReader topicReader();

  DatasetServer connectToDatabase();

  TopicAdmin openTopicAdmin();

  RecordSender openSender();
}
