package io.distributary.redis;

class OneNodeContractTest extends RedisContract {
  OneNodeContractTest() {
    super(SharedRedis.ONE_NODE);
  }

  @Override
  protected Atomicity atomicity() {
    return Atomicity.ONE_BATCH;
  }
}
