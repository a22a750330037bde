package io.distributary.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.protocol.Messages;
import io.distributary.protocol.Outgoing;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.StateFields;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.Scope;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the store promises the engine. */
class RedisStoreTest {
  private static final Dataset DATASET = new Dataset("orders", 1, "");

  @AutoClose private final RedisSinks sinks = new RedisSinks();
  private final String name = sinks.name;

  private static List<Write> writes(Store store, Outgoing... messages) {
    return Stream.of(messages).map(message -> RedisSinks.write(store, message)).toList();
  }

  private static List<String> ids(Store store, Target target, Scope scope) {
    List<String> ids = new ArrayList<>();
    RowScan scan = store.scan(target, scope);
    for (var page = scan.nextPage(); !page.isEmpty(); page = scan.nextPage()) {
      page.forEach(row -> ids.add(row.id()));
    }
    return ids;
  }

  @ParameterizedTest
  @EnumSource
  void aStaleOrRejectedBatchChangesNothing(SharedRedis redis) {
    Store store = sinks.store(redis.settings());
    Messages.RedisKey key = Messages.redis(name);
    store.write(writes(store, key.set("first")), sinks.step(0, 1));

    assertThatThrownBy(() -> store.write(writes(store, key.set("stale")), sinks.step(0, 2)))
        .isInstanceOf(StaleStateException.class);
    Outgoing other = Messages.redis(name + ":other").set("x");
    assertThatThrownBy(
            () -> store.write(writes(store, other, key.hset(Map.of("a", 1))), sinks.step(1, 2)))
        .isInstanceOf(RejectedWritesException.class)
        .hasMessage("hset needs a hash, but the key holds a string (WRONGTYPE)");

    assertThat(redis.<String>at(name, jedis -> jedis.get(name))).isEqualTo("first");
    assertThat(redis.<Boolean>at(name + ":other", j -> j.exists(name + ":other"))).isFalse();
    assertThat(store.readAll(name)).isEqualTo(Map.of(name, RedisSinks.state(1)));
    store.write(List.of(), sinks.step(1, 0));
    assertThat(store.read(name)).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void tasksThatPatchOneJsonStringLoseNoField(SharedRedis redis) {
    redis.at(name, jedis -> jedis.set(name, "{}"));
    List<CompletableFuture<Void>> tasks = new ArrayList<>();
    for (String task : List.of("a", "b")) {
      Topic topic = new Topic(name + task, 1);
      IntStream.range(0, 150)
          .forEach(n -> topic.send(Messages.redis(name).patch(Map.of(task + n, n))));
      SinkDriver sink = sinks.task(redis.settings(), topic).set("batch.max.bytes", "1");
      tasks.add(CompletableFuture.runAsync(sink.pollSizes(() -> 1).start()::catchUp));
    }
    tasks.forEach(CompletableFuture::join);
    assertThat(redis.<String>at(name, jedis -> jedis.get(name)).split(",", -1)).hasSize(300);
  }

  @ParameterizedTest
  @EnumSource
  void writesRowsWiderThanAScriptCanUnpack(SharedRedis redis) {
    Map<String, String> row = new HashMap<>();
    IntStream.range(0, 9000).forEach(n -> row.put("f" + n, "v"));
    Store store = sinks.store(redis.settings());
    Outgoing hset = Messages.redis(name + ":2").hset(row);
    store.write(writes(store, Messages.redis(name + ":1").put(row), hset), List.of());
    assertThat(redis.hashes(name)).isEqualTo(Map.of("1", row, "2", row));
  }

  @ParameterizedTest
  @EnumSource
  void scansTellADatasetsRowsFromTheKeysBesideThem(SharedRedis redis) {
    Store store = sinks.store(redis.settings());
    String prefix = name + "[a-z]?*";
    Messages.TableRows table = Messages.rows("shop", "orders");
    List<Write> writes = new ArrayList<>();
    for (int id = 0; id < 2500; id++) {
      writes.add(
          RedisSinks.write(store, table.put(Map.of("id", id), Map.of("a", 1)), prefix, DATASET));
    }
    writes.add(RedisSinks.write(store, table.delete(Map.of("id", 0)), prefix, DATASET));
    Target target = writes.get(0).target();
    redis.at(name + "ab:1", jedis -> jedis.set(name + "ab:1", "matches the unescaped prefix"));
    assertThat(store.isEmpty(target)).isTrue();
    for (String key : List.of(prefix + ":summary", prefix + ":7:lock")) {
      redis.at(key, jedis -> jedis.set(key, "theirs"));
    }
    assertThat(store.isEmpty(target)).isFalse();

    store.write(writes, List.of());
    List<String> rows = IntStream.range(1, 2500).mapToObj(Integer::toString).toList();
    assertThat(ids(store, target, Scope.WRITTEN_BY_DATASET)).hasSameElementsAs(rows);
    assertThat(ids(store, target, Scope.EVERYTHING))
        .hasSameElementsAs(Stream.concat(rows.stream(), Stream.of("summary", "7:lock")).toList());
  }

  @Test
  void everythingIsNeverTheWholeDatabase() {
    SharedRedis.ONE_NODE.at(name, jedis -> jedis.select(3) + jedis.set("theirs", "x"));
    Store store = sinks.store(SharedRedis.ONE_NODE.settings());
    Write staged = RedisSinks.write(store, Messages.redis(3, "staged").set("x"), "", DATASET);
    assertThat(store.isEmpty(staged.target())).isTrue();
    store.write(
        List.of(staged, RedisSinks.write(store, Messages.redis(3, "sent").set("x"))), List.of());
    assertThat(ids(store, staged.target(), Scope.EVERYTHING)).containsExactly("staged");
  }

  @Test
  void showsAFlushOfADatabaseThatDoesNotHoldTheState() {
    Store store = sinks.store(SharedRedis.ONE_NODE.settings());
    List<Write> writes = writes(store, Messages.redis(4, name).hset(Map.of("a", 1)));
    List<Target> targets = List.of(writes.get(0).target());
    Map<Target, String> identity = store.identify(targets);
    store.write(writes, sinks.step(0, 1));
    assertThat(store.identify(targets)).isEqualTo(identity);

    SharedRedis.ONE_NODE.at(name, jedis -> jedis.select(4) + jedis.flushDB());
    assertThatThrownBy(() -> store.write(writes, sinks.step(1, 2)))
        .isInstanceOf(StaleStateException.class);
    assertThat(store.identify(targets)).hasSize(1).isNotEqualTo(identity);
    assertThat(store.read(name)).isEqualTo(RedisSinks.state(1));
  }

  @ParameterizedTest
  @EnumSource
  void findsWhatDiffersInTypeContentOrExpiry(SharedRedis redis) {
    Store store = sinks.store(redis.settings());
    Instant later = Instant.ofEpochMilli(4_000_000_000_000L);
    Messages.RedisKey hash = Messages.redis(name + ":hash");
    Messages.RedisKey text = Messages.redis(name + ":text");
    Messages.RedisKey none = Messages.redis(name + ":none");
    List<Write> same =
        writes(
            store,
            hash.put(Map.of("a", "é\n", "b", 2)),
            text.set("x").expiringAt(later),
            none.delete(),
            Messages.redis(name + ":expired").set("x").expiringAt(Instant.EPOCH));
    store.write(same, List.of());
    assertThat(store.differing(same)).isEmpty();

    for (List<Write> other :
        List.of(
            writes(store, hash.put(Map.of("a", "é\n")), text.set("x"), none.set("")),
            writes(store, hash.set("x"), text.put(Map.of("a", 1)).expiringAt(later)),
            writes(store, hash.delete(), text.set("y").expiringAt(later)),
            writes(store, Messages.redis(99, name).delete()))) {
      assertThat(store.differing(other)).isEqualTo(other);
    }
  }

  @Test
  void refusesStateOfALaterFormat() {
    byte[] hash = KeyNames.state(Keyspace.NO_SLOT);
    byte[] field = StateFields.field(name).getBytes(UTF_8);
    SharedRedis.ONE_NODE.at(name, jedis -> jedis.hset(hash, field, "v2 1 {}".getBytes(UTF_8)));
    assertThatThrownBy(() -> sinks.store(SharedRedis.ONE_NODE.settings()).read(name))
        .hasMessageContaining("upgrade");
    SharedRedis.ONE_NODE.at(name, jedis -> jedis.hdel(hash, field));
  }

  @ParameterizedTest
  @EnumSource
  void aWholeSetIsComparedByItsMembersAndScores(SharedRedis redis) {
    Store store = sinks.store(redis.settings());
    Messages.RedisKey set = Messages.redis(sinks.name + ":set");
    Messages.RedisKey sorted = Messages.redis(sinks.name + ":zset");
    List<Write> writes =
        Stream.of(
                set.replaceSet("a", "b"),
                sorted.replaceSortedSet(Map.of("a", 0.1)),
                set.replaceSet("a"),
                set.replaceSortedSet(Map.of("a", 0, "b", 0)),
                sorted.replaceSortedSet(Map.of("a", 0.2)))
            .map(message -> RedisSinks.write(store, message))
            .toList();
    store.write(writes.subList(0, 2), List.of());

    assertThat(store.differing(writes)).isEqualTo(writes.subList(2, writes.size()));
  }
}
