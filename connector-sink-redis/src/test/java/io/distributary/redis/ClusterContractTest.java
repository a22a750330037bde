package io.distributary.redis;

class ClusterContractTest extends RedisContract {
  ClusterContractTest() {
    super(Servers.CLUSTER);
  }
}
