package io.distributary.es;

import io.distributary.sink.StoreSinkTask;

/** The sink engine, on Elasticsearch. */
public final class ElasticsearchSinkTask extends StoreSinkTask {
  public ElasticsearchSinkTask() {
    super(new ElasticsearchStoreType());
  }
}
