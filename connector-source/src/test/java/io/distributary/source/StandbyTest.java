package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.source.admin.SourceAdmin;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two tasks of one connector name, as a rebalance leaves them for a while. */
class StandbyTest {
  @AutoClose private final Fixture f = new Fixture();

  @Test
  @Tag("long")
  void aTaskThatLostItsDatasetsTakesThemBackOnceTheOtherStopsOrFallsSilentAndReportsNothing() {
    f.table(2);
    SourceAdmin admin = f.admin();
    ModelReplica replica = f.startAndReplicate();
    for (boolean stops : new boolean[] {true, false}) {
      f.awaitLive();
      long before = admin.status().get(0).epoch();
      RunningTask other = f.start();
      Await.until("the takeover", () -> admin.status().get(0).epoch() > before);
      f.awaitLive();
      if (stops) {
        other.close();
      } else {
        other.pause();
      }
      long taken = admin.status().get(0).epoch();
      f.sql("UPDATE t SET v=CONCAT(v,'b')");
      Await.until(
          "the first task to return",
          () -> {
            if (admin.duplicate().isPresent()) {
              throw new Await.Hopeless(admin.duplicate().get());
            }
            return admin.status().get(0).epoch() > taken;
          });
      f.awaitEqual(replica);
    }
    assertThat(admin.duplicate()).isEmpty();
  }
}
