package io.distributary.redis;

import io.distributary.sink.StoreSinkConnector;

/** Keeps a copy of its topics in Redis. */
public final class RedisSinkConnector extends StoreSinkConnector {
  public RedisSinkConnector() {
    super(new RedisStoreType(), RedisSinkTask.class);
  }
}
