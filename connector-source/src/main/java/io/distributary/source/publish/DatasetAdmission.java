package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.publish.TopicTakeover.Refused;
import io.distributary.source.publish.TopicTakeover.Taken;
import io.distributary.source.publish.TopicTakeover.TakeoverResult;
import io.distributary.source.state.FencedException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows which datasets are the task's, and works in the background to take over those that it does
 * not publish: new ones, those whose topic is refused, and those that another task holds.
 */
final class DatasetAdmission implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(DatasetAdmission.class);
  private static final long LISTING_MS = 3_000;
  private static final long RETRY_MS = 1_000;
  private static final long RETRY_REFUSED_MS = 5_000;

  private final TopicTakeover.Means means;
  private final AssignedDatasets assigned;
  private final TimeSource time;
  private final BackgroundJob job;
  private final Map<String, Absence> absent = new LinkedHashMap<>();
  private final Deque<Taken> ready = new ArrayDeque<>();

  /** Published, ready or absent. */
  private Map<String, DatasetSpec> wanted = Map.of();

  private long nextListingMs;
  private long nextTakeoverMs;

  /** Why a dataset is not published, and when to try again. */
  private record Absence(@Nullable SettingException refusal, boolean heldElsewhere, long retryMs) {}

  DatasetAdmission(TopicTakeover.Means means, AssignedDatasets assigned) {
    this.means = means;
    this.assigned = assigned;
    this.time = means.time();
    this.job = new BackgroundJob(means.clients().joining());
    this.nextTakeoverMs = time.elapsedMs();
  }

  /** Takes over all that it can, on the caller's thread. These keep their saved positions. */
  List<Taken> takeAtStart() throws InterruptedException {
    want(assigned.list());
    nextListingMs = time.elapsedMs() + LISTING_MS;
    List<DatasetSpec> all = List.copyOf(wanted.values());
    TakeoverResult outcome = new TopicTakeover(means, claimable(all, all.size())).run(false);
    if (!all.isEmpty() && outcome.refused().size() == all.size()) {
      throw outcome.refused().get(0).cause();
    }
    saveProblems(outcome);
    note(all, outcome);
    outcome.taken().forEach(taken -> absent.remove(taken.spec().name()));
    return outcome.taken();
  }

  /** Applies what the background has found, and gives it its next job. */
  void advance() throws InterruptedException {
    boolean ended = job.collect();
    long nowMs = time.elapsedMs();
    if (!job.isIdle()) {
      return;
    }
    if (assigned.canChange() && nowMs >= nextListingMs && !(ended && isTakeoverDue(nowMs))) {
      nextListingMs = nowMs + LISTING_MS;
      job.start(
          () -> {
            List<DatasetSpec> listed = assigned.list();
            return () -> want(listed);
          });
    } else if (isTakeoverDue(nowMs)) {
      nextTakeoverMs = nowMs + RETRY_MS;
      startTakeover(nowMs);
    }
  }

  /** The next dataset that has been taken over, or null. */
  @Nullable Taken nextReady() {
    return ready.poll();
  }

  boolean wants(DatasetSpec dataset) {
    return dataset.equals(wanted.get(dataset.name()));
  }

  Collection<DatasetSpec> wanted() {
    return wanted.values();
  }

  /** Why each dataset waits whose topic is refused. */
  Stream<ConnectException> refusals() {
    return absent.values().stream()
        .<ConnectException>map(Absence::refusal)
        .filter(Objects::nonNull);
  }

  /** The session has given up a dataset that is still the task's. */
  void takeAgain(String dataset, boolean heldElsewhere) {
    absent.put(dataset, new Absence(null, heldElsewhere, time.elapsedMs()));
  }

  @Override
  public void close() {
    job.close();
  }

  private void want(List<DatasetSpec> listed) {
    Map<String, DatasetSpec> before = wanted;
    wanted = new LinkedHashMap<>();
    for (DatasetSpec dataset : listed) {
      wanted.put(dataset.name(), dataset);
      if (!dataset.equals(before.get(dataset.name()))) {
        takeAgain(dataset.name(), false);
      }
    }
    absent.keySet().retainAll(wanted.keySet());
    ready.removeIf(taken -> !wants(taken.spec()));
    assigned.keepMetricsOf(wanted.keySet());
  }

  private boolean isTakeoverDue(long nowMs) {
    return nowMs >= nextTakeoverMs
        && absent.values().stream().anyMatch(each -> nowMs >= each.retryMs());
  }

  private void startTakeover(long nowMs) {
    List<DatasetSpec> due =
        absent.entrySet().stream()
            .filter(each -> nowMs >= each.getValue().retryMs())
            .map(each -> Objects.requireNonNull(wanted.get(each.getKey())))
            .toList();
    int count = wanted.size();
    job.start(
        () -> {
          List<DatasetSpec> free = claimable(due, count);
          TakeoverResult outcome =
              free.isEmpty()
                  ? new TakeoverResult(List.of(), List.of())
                  : new TopicTakeover(means, free).run(true);
          saveProblems(outcome);
          return () -> {
            outcome.taken().forEach(this::prepare);
            note(
                due.stream().filter(dataset -> absent.containsKey(dataset.name())).toList(),
                outcome);
          };
        });
  }

  private List<DatasetSpec> claimable(List<DatasetSpec> datasets, int count) {
    Set<String> free =
        Set.copyOf(
            means.clients().claimable(datasets.stream().map(DatasetSpec::name).toList(), count));
    return datasets.stream().filter(dataset -> free.contains(dataset.name())).toList();
  }

  /** One at a time, since a save that finds any of its rows lost may skip the rest. */
  private void saveProblems(TakeoverResult outcome) {
    for (Refused refused : outcome.refused()) {
      try {
        means.clients().metadata().save(List.of(refused.row()));
      } catch (FencedException e) {
        log.debug("{}, so it reports the problem itself", e.getMessage());
      }
    }
  }

  /** Of the datasets that were tried, one that was neither taken nor refused is another task's. */
  private void note(List<DatasetSpec> tried, TakeoverResult outcome) {
    long nowMs = time.elapsedMs();
    Map<String, Absence> before = new HashMap<>(absent);
    tried.forEach(dataset -> takeAgain(dataset.name(), true));
    for (Refused refused : outcome.refused()) {
      String dataset = refused.row().dataset();
      String problem = String.valueOf(refused.cause().getMessage());
      SettingException earlier = Objects.requireNonNull(before.get(dataset)).refusal();
      if (earlier == null || !problem.equals(earlier.getMessage())) {
        log.error("Dataset {} waits, and its copies stay as they are: {}", dataset, problem);
      }
      absent.put(dataset, new Absence(refused.cause(), false, nowMs + RETRY_REFUSED_MS));
      assigned.metricsOf(dataset).update(refused.row().state(), -1, 0);
    }
  }

  /**
   * Capture cannot go back for one dataset. So one that another task has kept up to date starts a
   * new session, which spares it a snapshot; any other has missed changes and needs one anyway.
   */
  private void prepare(Taken taken) {
    DatasetProgress progress = taken.progress();
    if (Objects.requireNonNull(absent.remove(progress.dataset())).heldElsewhere()
        && progress.doubtReason() == null
        && progress.position() != null) {
      throw new UnavailableException(
          "It takes dataset " + progress.dataset() + " back from another task");
    }
    progress.joinedLate(taken.topic());
    ready.add(taken);
  }
}
