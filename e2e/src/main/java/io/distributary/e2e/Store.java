package io.distributary.e2e;

/** Where a copy can be kept. */
public enum Store {
  MYSQL("io.distributary.mysql.MySqlSinkConnector"),
  REDIS("io.distributary.redis.RedisSinkConnector"),
  ES("io.distributary.es.ElasticsearchSinkConnector");

  private final String sinkClass;

  Store(String sinkClass) {
    this.sinkClass = sinkClass;
  }

  public String sinkClass() {
    return sinkClass;
  }
}
