package io.distributary.redis;

import io.distributary.sink.StoreSinkTask;

/** Writes its share of the partitions to Redis. */
public final class RedisSinkTask extends StoreSinkTask {
  public RedisSinkTask() {
    super(new RedisStoreType());
  }
}
