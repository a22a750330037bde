package io.distributary.source.capture;

import io.distributary.base.TimeSource;
import io.distributary.source.dataset.DatasetLayout;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For {@code capture=none}: there are no changes, so every mark is passed at once. */
public final class NoCapture implements Capture {
  private final TimeSource time;
  private @Nullable Changes next;

  public NoCapture(TimeSource time) {
    this.time = time;
  }

  @Override
  public void start(Map<String, @Nullable String> positions, Map<String, DatasetLayout> layouts) {}

  @Override
  public void follow(Map<String, DatasetLayout> layouts) {}

  @Override
  public @Nullable Changes take(Set<String> heldUp) {
    Changes taken = next;
    next = null;
    return taken;
  }

  @Override
  public void await(long ms) throws InterruptedException {
    time.sleep(next == null ? ms : 0);
  }

  @Override
  public long mark() {
    long now = time.nowMs();
    next = new Changes();
    next.pass(now);
    return now;
  }
}
