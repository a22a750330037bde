package io.distributary.redis;

import io.distributary.base.TimeSource;
import io.distributary.redis.config.RedisSettings;
import io.distributary.redis.config.RowSettings;
import io.distributary.redis.layout.RedisAddressing;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.StoreType;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Redis: one node, a primary behind Sentinels, or a Cluster. */
public final class RedisStoreType implements StoreType {
  @Override
  public ConfigDef settings() {
    return RedisSettings.define();
  }

  @Override
  public Set<String> tableSettings() {
    return RowSettings.define(new ConfigDef()).names();
  }

  @Override
  public RowAddressing addressing(AbstractConfig config) {
    return new RedisAddressing(RowSettings.from(config));
  }

  @Override
  public Store open(AbstractConfig config) {
    return new RedisStore(RedisSettings.from(config), TimeSource.SYSTEM);
  }
}
