package io.distributary.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.protocol.Messages;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A task stalls just after its lease check, its partition moves, and it wakes. */
class FencingTest {
  @AutoClose private final Sinks sinks = new Sinks();

  private Store overtake(Servers redis) {
    Store stalled = sinks.store(redis.settings());
    Store successor = sinks.store(redis.settings());
    stalled.write(List.of(), sinks.step(0, 1));
    List<Write> writes =
        Sinks.interrupted(
            set(stalled, "old"), () -> successor.write(set(successor, "new"), sinks.step(1, 3)));
    assertThatThrownBy(() -> stalled.write(writes, sinks.step(1, 2)))
        .isInstanceOf(StaleStateException.class);
    return successor;
  }

  private List<Write> set(Store store, String value) {
    return List.of(Sinks.write(store, Messages.redis(sinks.name).set(value)));
  }

  private String value(Servers redis) {
    return redis.at(sinks.name, jedis -> jedis.get(sinks.name));
  }

  @Test
  void onOneNodeItWritesNothing() {
    assertThat(overtake(Servers.ONE_NODE).read(sinks.name)).isEqualTo(Sinks.state(3));
    assertThat(value(Servers.ONE_NODE)).isEqualTo("new");
  }

  @Test
  void inAClusterItSendsItsSuccessorBackOverWhatItWrote() {
    Store successor = overtake(Servers.CLUSTER);
    assertThat(value(Servers.CLUSTER)).isEqualTo("old");
    assertThatThrownBy(() -> successor.write(List.of(), sinks.step(3, 4)))
        .isInstanceOf(StaleStateException.class);
    assertThat(successor.read(sinks.name)).isEqualTo(Sinks.state(1));
  }
}
