package io.distributary.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import io.distributary.sink.testing.SinkDriver;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every action, in batches of random sizes, gives what applying them one at a time gives. */
class RandomActionsTest {
  @AutoClose private final RedisSinks sinks = new RedisSinks();

  private List<KeyModel> keys(String format) {
    return IntStream.range(0, 8)
        .mapToObj(n -> new KeyModel(sinks.name + ":" + n, format.equals("json")))
        .toList();
  }

  private static void assertStored(SharedRedis redis, List<KeyModel> keys) {
    for (KeyModel key : keys) {
      assertThat(redis.at(key.key, key::stored)).as(key.key).isEqualTo(key.expected());
    }
  }

  @ParameterizedTest
  @CsvSource({"ONE_NODE,hash,1", "ONE_NODE,json,2", "CLUSTER,hash,3", "CLUSTER,json,4"})
  void inTheStore(SharedRedis redis, String format, long seed) {
    Store store = sinks.store(RedisSinks.with(redis.settings(), "redis.value.format", format));
    Random random = new Random(seed);
    List<KeyModel> keys = keys(format);
    for (int batch = 0; batch < 120; batch++) {
      KeyModel taken = keys.get(random.nextInt(keys.size()));
      if (random.nextInt(4) == 0) {
        redis.at(taken.key, taken::becomeList);
      }
      List<Write> writes = new ArrayList<>();
      Set<Write> bad = Collections.newSetFromMap(new IdentityHashMap<>());
      for (int n = random.nextInt(1 << random.nextInt(8)); n >= 0; n--) {
        KeyModel.Step step = keys.get(random.nextInt(keys.size())).act(random);
        Write write = RedisSinks.write(store, step.message());
        if (redis == SharedRedis.CLUSTER && step.overwrites() && isFirstOverwrite(writes, write)) {
          bad.removeIf(earlier -> earlier.id().equals(write.id()));
        }
        writes.add(write);
        if (step.bad()) {
          bad.add(write);
        }
      }
      Set<Write> rejected = Collections.newSetFromMap(new IdentityHashMap<>());
      try {
        store.write(writes, sinks.step(batch, batch + 1));
      } catch (RejectedWritesException e) {
        assertThat(store.read(sinks.name)).isEqualTo(RedisSinks.state(batch));
        e.rejections().forEach(rejection -> rejected.add(rejection.write()));
        writes.removeIf(rejected::contains);
        store.write(writes, sinks.step(batch, batch + 1));
      }
      assertThat(rejected.equals(bad)).as("batch %d rejects %s", batch, bad).isTrue();
      assertStored(redis, keys);
    }
  }

  private static boolean isFirstOverwrite(List<Write> earlier, Write write) {
    return earlier.stream().noneMatch(other -> other.overwrites() && other.id().equals(write.id()));
  }

  @ParameterizedTest
  @CsvSource({"ONE_NODE,hash,5", "ONE_NODE,json,6", "CLUSTER,hash,7", "CLUSTER,json,8"})
  void throughTheTask(SharedRedis redis, String format, long seed) {
    Random random = new Random(seed);
    Random polls = new Random(seed);
    Map<String, String> settings = RedisSinks.with(redis.settings(), "redis.value.format", format);
    SinkDriver sink = sinks.task(settings).pollSizes(() -> 1 + polls.nextInt(100)).start();
    List<KeyModel> keys = keys(format);
    Set<Long> bad = new HashSet<>();
    for (int round = 0; round < 15; round++) {
      for (int n = random.nextInt(200); n >= 0; n--) {
        KeyModel.Step step = keys.get(random.nextInt(keys.size())).actWithSets(random);
        long offset = sinks.topic.send(step.message()).kafkaOffset();
        if (step.bad()) {
          bad.add(offset);
        }
      }
      sink.catchUp();
      assertStored(redis, keys);
    }
    assertThat(sink.deadLetters())
        .isNotEmpty()
        .allSatisfy(letter -> assertThat(letter.message()).contains("WRONGTYPE"))
        .extracting(SinkDriver.DeadLetter::offset)
        .doesNotHaveDuplicates()
        .isSubsetOf(bad);
  }
}
