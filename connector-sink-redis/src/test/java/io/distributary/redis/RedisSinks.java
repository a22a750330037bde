package io.distributary.redis;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.Outgoing;
import io.distributary.redis.plan.KeyPlanner;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One test's topic, and the tasks and bare stores that it opens. */
final class RedisSinks implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();

  /** A name that no other test has, for keys and tables too. */
  final String name = "test" + NAMES.incrementAndGet();

  final Topic topic = new Topic(name, 1);

  private final List<Runnable> closers = new ArrayList<>();

  SinkDriver task(Map<String, String> settings) {
    return task(settings, topic);
  }

  SinkDriver task(Map<String, String> settings, Topic other) {
    SinkDriver driver = new SinkDriver(new RedisSinkConnector(), settings, other);
    closers.add(driver::close);
    return driver.set("errors.tolerance", "all");
  }

  Store store(Map<String, String> settings) {
    RedisStoreType type = new RedisStoreType();
    Store store = type.open(new SinkConfig(type, settings));
    closers.add(store::close);
    return store;
  }

  /** The write that the engine makes of a message for a Redis location. */
  static Write write(Store store, Outgoing outgoing) {
    return write(store, outgoing, "", null);
  }

  static Write write(Store store, Outgoing outgoing, String prefix, Dataset dataset) {
    Message message = new MessageDecoder().decode(outgoing.value());
    return new Write(
        store.resolve(message.location(), prefix),
        message.action(),
        message.entity(),
        message.location().rowId(),
        null,
        message.expiry(),
        Set.of(),
        new Lease(0, TimeSource.SYSTEM),
        dataset);
  }

  /** Writes that run the step once, when the store plans them: just after its lease check. */
  static List<Write> interrupted(List<Write> writes, Runnable step) {
    AtomicBoolean ran = new AtomicBoolean();
    return new AbstractList<>() {
      @Override
      public Write get(int index) {
        if (index == 0 && isPlanning() && !ran.getAndSet(true)) {
          step.run();
        }
        return writes.get(index);
      }

      @Override
      public int size() {
        return writes.size();
      }
    };
  }

  private static boolean isPlanning() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(its -> its.getClassName().equals(KeyPlanner.class.getName())));
  }

  /** Takes this test's state from one revision to another; 0 is no state. */
  List<StateChange> step(int from, int to) {
    return List.of(new StateChange(name, state(from), state(to)));
  }

  static StateDocument state(int revision) {
    return revision == 0 ? null : new StateDocument(revision, "{\"n\": " + revision + "}");
  }

  static Map<String, String> with(Map<String, String> settings, String... namesAndValues) {
    Map<String, String> more = new HashMap<>(settings);
    for (int at = 0; at < namesAndValues.length; at += 2) {
      more.put(namesAndValues[at], namesAndValues[at + 1]);
    }
    return more;
  }

  /** The errors of validation, by setting. */
  static Map<String, String> refusals(Map<String, String> settings) {
    Map<String, String> refusals = new TreeMap<>();
    new RedisSinkConnector()
        .validate(settings)
        .configValues()
        .forEach(value -> value.errorMessages().forEach(e -> refusals.put(value.name(), e)));
    return refusals;
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
