package io.distributary.redis;

class OneNodeContractTest extends RedisContract {
  OneNodeContractTest() {
    super(Servers.ONE_NODE);
  }
}
