package io.distributary.sink.intake;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.handoff.Inbox;
import io.distributary.sink.input.KnownColumns;
import io.distributary.sink.metrics.Outages;
import io.distributary.sink.state.Position;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.StoreType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** After a pause or resume, Connect polls for a minute unless it gets records or a new timeout. */
class IntakeTest {
  private final List<String> calls = new ArrayList<>();
  private final Inbox inbox = new Inbox(1000);

  @AutoClose
  private final Intake intake =
      new Intake(
          new SinkConfig(new NoStore(), Map.of("name", "intake")),
          recordingContext(),
          inbox,
          new Outages(),
          new KnownColumns());

  @Test
  void aPartitionThatIsClaimedPromptlyIsNeverPaused() throws Exception {
    FutureTask<?> writer =
        new FutureTask<>(
            () -> {
              inbox.take(60_000).claims().get(0).start = Position.from(7);
              return inbox.take(0);
            });
    new Thread(writer).start();
    intake.open(List.of(new TopicPartition("orders", 0)));
    writer.get();
    assertThat(calls).contains("offset").doesNotContain("pause");
  }

  @Test
  void aCommitAsksForAShortPollAgain() {
    calls.clear();
    assertThat(intake.savedOffsets(Map.of())).isEmpty();
    assertThat(calls).containsExactly("timeout");
  }

  private SinkTaskContext recordingContext() {
    return (SinkTaskContext)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SinkTaskContext.class},
            (proxy, method, arguments) -> calls.add(method.getName()));
  }

  private static final class NoStore implements StoreType {
    @Override
    public ConfigDef settings() {
      return new ConfigDef();
    }

    @Override
    public Store open(AbstractConfig config) {
      throw new AssertionError("The intake never talks to the store");
    }
  }
}
