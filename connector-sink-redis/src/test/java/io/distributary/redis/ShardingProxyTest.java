package io.distributary.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Messages;
import io.distributary.sandbox.ShardedRedisProxy;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ShardingProxyTest {
  @AutoClose private final ShardedRedisProxy proxy = new ShardedRedisProxy();
  @AutoClose private final RedisSinks sinks = new RedisSinks();

  @Test
  void validationAndATaskNameTheCause() {
    Map<String, String> settings = SharedRedis.settings(proxy.url());
    assertThat(RedisSinks.refusals(settings).get("connection.url"))
        .contains("behind a proxy", "CROSSSLOT")
        .doesNotContain("7.0");

    sinks.topic.send(Messages.redis("key").set("value"));
    assertThat(sinks.task(settings).start().awaitFailure()).hasMessageContaining("behind a proxy");
  }
}
