package io.distributary.source;

import io.distributary.base.Backoff;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.base.Version;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.SourcePools;
import io.distributary.source.publish.SourceSession;
import io.distributary.source.state.FencedException;
import io.distributary.source.state.MySqlMetadataStore;
import io.distributary.source.state.SourceServer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link SourceSession} going through outages and takeovers. The session sends its own
 * records, but only inside {@link #poll}, so Connect still pauses and stops it.
 */
public final class DatasetSourceTask extends SourceTask {
  private static final Logger log = LoggerFactory.getLogger(DatasetSourceTask.class);
  private static final long LONGEST_SLEEP_MS = 100;

  /** A session that has lasted this long has overcome the failure before it. */
  private static final long STEADY_MS = 2_000;

  private final TimeSource time = TimeSource.SYSTEM;
  private final Backoff outage = Backoff.forOutage(TimeSource.SYSTEM);
  private final Backoff takeover = Backoff.forTakeover(TimeSource.SYSTEM);
  private @Nullable SourceConfig config;
  private @Nullable SourcePools pools;
  private @Nullable ConfiguredDatasets datasets;
  private @Nullable Standby standby;
  private @Nullable MySqlMetadataStore metadata;
  private @Nullable SourceSession session;
  private long sessionSinceMs;
  private long nextTryMs;
  private String lastFailure = "";
  private volatile long failingSinceMs;

  @Override
  public void start(Map<String, String> settings) {
    config = new SourceConfig(settings);
    pools = SourcePools.open(config, 1);
    datasets = new ConfiguredDatasets(config, this::retryingMs);
    standby = new Standby(config, pools.metadata());
  }

  @Override
  public @Nullable List<SourceRecord> poll() throws InterruptedException {
    long nowMs = time.nowMs();
    if (nowMs < nextTryMs) {
      time.sleep(Math.min(LONGEST_SLEEP_MS, nextTryMs - nowMs));
      return null;
    }
    try {
      if (session == null) {
        session = openSession();

        sessionSinceMs = time.nowMs();
      }
      session.step();
      if (failingSinceMs != 0 && nowMs - sessionSinceMs > STEADY_MS) {
        log.info("The source works again, after {} ms", sessionSinceMs - failingSinceMs);
        endFailure();
      }
    } catch (UnavailableException e) {
      retry(e, outage);
    } catch (FencedException e) {

      retry(e, takeover);
    }
    return null;
  }

  @Override
  public void stop() {
    try {
      if (session != null) {
        Objects.requireNonNull(metadata).markStopped();
        session.finish();
      }
      if (standby != null) {
        standby.end();
      }
    } catch (UnavailableException | FencedException | ConnectException e) {
      log.info(
          "The last progress is not saved, so its messages will be sent again: {}", e.getMessage());
    } finally {
      if (session != null) {
        session.close();
      }
    }
    if (pools != null) {
      pools.close();
    }
    if (datasets != null) {
      datasets.close();
    }
  }

  @Override
  public String version() {
    return Version.current();
  }

  private SourceSession openSession() throws InterruptedException {
    SourceConfig settings = Objects.requireNonNull(config);
    SourcePools servers = Objects.requireNonNull(pools);
    Standby turns = Objects.requireNonNull(standby);
    metadata =
        new MySqlMetadataStore(
            servers.metadata(), settings.name(), turns.holder(SourceServer.of(servers)));
    return new SourceSession(
        settings,
        new ServerClients(settings, servers.source(), metadata, turns),
        Objects.requireNonNull(datasets),
        time);
  }

  private void endFailure() {
    failingSinceMs = 0;
    lastFailure = "";
    outage.reset();
    takeover.reset();
  }

  private void retry(RuntimeException failure, Backoff backoff) {
    if (session != null) {
      session.close();
      session = null;
    }
    String message = String.valueOf(failure.getMessage());
    if (!message.equals(lastFailure)) {
      log.warn("The source will try again. {}", message);
    }
    lastFailure = message;
    long nowMs = time.nowMs();
    failingSinceMs = failingSinceMs == 0 ? nowMs : failingSinceMs;
    nextTryMs = nowMs + backoff.nextDelayMs();
  }

  private long retryingMs() {
    long since = failingSinceMs;
    return since == 0 ? 0 : time.nowMs() - since;
  }
}
