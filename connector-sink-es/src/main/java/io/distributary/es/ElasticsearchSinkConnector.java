package io.distributary.es;

import io.distributary.sink.StoreSinkConnector;

/** Keeps copies in Elasticsearch. */
public final class ElasticsearchSinkConnector extends StoreSinkConnector {
  public ElasticsearchSinkConnector() {
    super(new ElasticsearchStoreType(), ElasticsearchSinkTask.class);
  }
}
