package io.distributary.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.protocol.Messages;
import io.distributary.protocol.Outgoing;
import io.distributary.sandbox.TcpProxy;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A task stalls just after its check of the state, the state changes, and the task wakes. */
class RedisFencingTest {
  private static final Dataset DATASET = new Dataset("orders", 1, "");
  private static final int ROWS = 30;

  @AutoClose private final RedisSinks sinks = new RedisSinks();
  private final Messages.TableRows table = Messages.rows("shop", "orders");

  /** Enough rows for every shard to have some. */
  private List<Write> rows(Store store, Function<Map<String, Integer>, Outgoing> message) {
    return IntStream.range(0, ROWS)
        .mapToObj(
            id -> RedisSinks.write(store, message.apply(Map.of("id", id)), sinks.name, DATASET))
        .toList();
  }

  private List<Write> put(Store store, String value) {
    return rows(store, key -> table.put(key, Map.of("a", value)));
  }

  private void assertAllRows(SharedRedis redis, String value) {
    assertThat(redis.hashes(sinks.name).values()).hasSize(ROWS).containsOnly(Map.of("a", value));
  }

  @ParameterizedTest
  @EnumSource
  void nothingThatAnOvertakenTaskSendsIsApplied(SharedRedis redis) {
    Store stalled = sinks.store(redis.settings());
    Store successor = sinks.store(redis.settings());
    List<List<Write>> late =
        List.of(
            put(stalled, "old"),
            rows(stalled, key -> table.patch(key, Map.of("a", "old"))),
            rows(stalled, table::delete));
    stalled.write(List.of(), sinks.step(0, 1));
    for (int round = 0; round < late.size(); round++) {
      int held = 1 + round;
      List<Write> writes =
          RedisSinks.interrupted(
              late.get(round),
              () -> successor.write(put(successor, "new"), sinks.step(held, held + 1)));

      assertThatThrownBy(() -> stalled.write(writes, sinks.step(held, 99)))
          .isInstanceOf(StaleStateException.class);

      assertAllRows(redis, "new");
      assertThat(successor.read(sinks.name)).isEqualTo(RedisSinks.state(held + 1));
    }
    Set<RowName> listed = new HashSet<>();
    RowScan scan = successor.scan(late.get(0).get(0).target(), RowScan.Scope.WRITTEN_BY_DATASET);
    for (List<RowName> page = scan.nextPage(); !page.isEmpty(); page = scan.nextPage()) {
      listed.addAll(page);
    }
    assertThat(listed).hasSize(ROWS);
  }

  @ParameterizedTest
  @EnumSource
  void nothingIsRemovedOnceThePermitIsWithdrawn(SharedRedis redis) {
    Store sweeper = sinks.store(redis.settings());
    Store newcomer = sinks.store(redis.settings());
    sweeper.write(List.of(), sinks.step(0, 1));
    List<Write> deletes =
        RedisSinks.interrupted(
            rows(sweeper, table::delete),
            () -> newcomer.write(put(newcomer, "theirs"), sinks.step(1, 2)));

    assertThatThrownBy(() -> sweeper.write(deletes, sinks.step(1, 1)))
        .isInstanceOf(StaleStateException.class);

    assertAllRows(redis, "theirs");
  }

  @Test
  void aPermitThatOnlyOneShardHasSeenWithdrawnIsWithdrawnEverywhere() {
    SharedRedis redis = SharedRedis.CLUSTER;
    Store store = sinks.store(redis.settings());
    String id = "target/" + sinks.name;
    store.write(put(store, "kept"), List.of(new StateChange(id, null, RedisSinks.state(1))));
    SharedRedis.on(
        redis.nodes().get(1),
        jedis ->
            jedis.hset(
                jedis.keys("_distributary:*:state").iterator().next(),
                "state:" + id,
                "v1 2 " + RedisSinks.state(2).json()));
    List<StateChange> permit =
        List.of(new StateChange(id, RedisSinks.state(1), RedisSinks.state(1)));

    assertThatThrownBy(() -> store.write(rows(store, table::delete), permit))
        .isInstanceOf(StaleStateException.class);

    assertAllRows(redis, "kept");
    assertThat(store.read(id)).isEqualTo(RedisSinks.state(2));
  }

  @Test
  void aSetThatBecomesAnotherTypeJustBeforeTheTransactionIsABadRecordAndHoldsTheOffset() {
    SharedRedis redis = SharedRedis.ONE_NODE;
    String key = sinks.name + ":set";
    try (TcpProxy proxy = new TcpProxy(redis.nodes().get(0).port())) {
      Store store = sinks.store(SharedRedis.settings("redis://" + proxy.address()));
      List<Write> writes = List.of(RedisSinks.write(store, Messages.redis(key).sadd("a")));
      proxy.beforeEach("MULTI", () -> redis.at(key, jedis -> jedis.set(key, "theirs")));

      assertThatThrownBy(() -> store.write(writes, sinks.step(0, 1)))
          .isInstanceOf(RejectedWritesException.class)
          .hasMessageContaining("WRONGTYPE");

      assertThat(store.read(sinks.name)).isNull();
    }
  }

  @Test
  void aSetThatBecomesAnotherTypeBetweenTwoLargeBatchesIsABadRecordAndHoldsTheOffset() {
    SharedRedis redis = SharedRedis.ONE_NODE;
    Store store = sinks.store(redis.settings());
    String key = sinks.name + ":7";
    List<Write> writes =
        IntStream.range(0, 1500)
            .mapToObj(n -> RedisSinks.write(store, Messages.redis(sinks.name + ":" + n).sadd("a")))
            .toList();
    store.write(writes, sinks.step(0, 1));
    redis.at(key, jedis -> jedis.set(key, "theirs"));

    assertThatThrownBy(() -> store.write(writes, sinks.step(1, 2)))
        .isInstanceOfSatisfying(
            RejectedWritesException.class,
            refusal ->
                assertThat(refusal.rejections())
                    .singleElement()
                    .extracting(its -> its.write().id())
                    .isEqualTo(key));

    assertThat(store.read(sinks.name)).isEqualTo(RedisSinks.state(1));
    assertThat(redis.<String>at(key, jedis -> jedis.get(key))).isEqualTo("theirs");
  }
}
