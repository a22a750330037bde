package io.distributary.source.publish;

import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.kafka.TopicMonitor;
import io.distributary.source.kafka.TopicProducer;
import io.distributary.source.kafka.TopicWriter;
import io.distributary.source.publish.TopicTakeover.Taken;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets datasets join and leave a running session, so that no dataset's trouble stops another. It
 * fails the task once none is usable; a single one shows in the log, status and metrics.
 */
final class DatasetMembership {
  private static final Logger log = LoggerFactory.getLogger(DatasetMembership.class);

  /** A migration may leave a table unusable for a moment. */
  private static final long FAULT_PATIENCE_MS = 10_000;

  private final TopicTakeover.Means means;
  private final DatasetAdmission admission;
  private final AssignedDatasets assigned;
  private final DatasetServer database;
  private final TaskDatasets datasets;
  private final TopicMonitor topics;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private long usableMs;

  private record Member(DatasetSpec spec, DatasetPublisher publisher, TopicProducer producer) {}

  DatasetMembership(
      TopicTakeover.Means means,
      DatasetAdmission admission,
      AssignedDatasets assigned,
      DatasetServer database,
      TaskDatasets datasets) {
    this.means = means;
    this.admission = admission;
    this.assigned = assigned;
    this.database = database;
    this.datasets = datasets;
    this.topics = means.admin().monitor();
    // A task that has never had a usable dataset fails at once.
    this.usableMs = means.time().elapsedMs() - FAULT_PATIENCE_MS;
  }

  /** The dataset sends nothing until the next {@link TaskDatasets#catchUp}. Save it before that. */
  void add(Taken taken) {
    TopicProducer producer = new TopicProducer(means.producer());
    String source = TopicIdentities.sourceOf(means.serverIdentity(), taken.spec());
    DatasetPublisher publisher =
        new DatasetPublisher(
            taken.spec(),
            taken.progress(),
            new TopicWriter(
                producer,
                taken.topic(),
                taken.progress().row(),
                source,
                datasets.cuts(),
                means.time()),
            assigned.metricsOf(taken.spec().name()),
            database,
            means.config().names(SourceConfig.COLUMNS_EXCLUDE),
            means.time());
    members.put(publisher.name(), new Member(taken.spec(), publisher, producer));
    topics.watch(taken.topic());
    datasets.add(publisher);
  }

  /** Adds only one, since describing it takes the task's thread. Returns false if none is ready. */
  boolean addNextReady() {
    Taken taken = admission.nextReady();
    if (taken != null) {
      log.info("Dataset {} joins the task", taken.spec().name());
      add(taken);
    }
    return taken != null;
  }

  /** Removes the datasets that cannot go on, and keeps the others' facts of their topics fresh. */
  void check() throws InterruptedException {
    admission.advance();
    for (Member member : List.copyOf(members.values())) {
      if (!admission.wants(member.spec())) {
        remove(member, "its table is gone, or its shards are others");
        continue;
      }
      String trouble = topicTrouble(member);
      if (trouble != null) {
        remove(member, trouble);
        admission.takeAgain(member.spec().name(), false);
      }
    }
    requireOneUsable();
  }

  /** Its row is gone, or has a later epoch. */
  void removeFenced(String dataset) {
    remove(
        Objects.requireNonNull(members.get(dataset)),
        "its row of the metadata was claimed or deleted");
    admission.takeAgain(dataset, true);
  }

  private @Nullable String topicTrouble(Member member) {
    TopicWriter writer = member.publisher().writer();
    TopicFacts topic = topics.latest(writer.topic().name());
    RuntimeException failure = member.producer().failure();
    if (failure != null) {
      return failure.getMessage();
    }
    if (topic == null || !topic.id().equals(writer.topic().id())) {
      return "its topic was deleted, or may not be described";
    }
    writer.update(topic);
    if (topic.compacted()) {
      return "its topic is compacted";
    }
    return means.foreignWriters().persistIn(topic.name())
        ? "another producer keeps writing to its topic"
        : null;
  }

  private void remove(Member member, String why) {
    log.info("Dataset {} leaves the task: {}", member.spec().name(), why);
    members.remove(member.spec().name());
    topics.forget(member.publisher().writer().topic().name());
    member.producer().close();
    datasets.remove(member.publisher());
  }

  private void requireOneUsable() {
    List<ConnectException> faults =
        Stream.concat(
                datasets.all().stream().map(DatasetPublisher::fault).filter(Objects::nonNull),
                admission.refusals())
            .toList();
    long nowMs = means.time().elapsedMs();
    if (faults.isEmpty() || faults.size() < admission.wanted().size()) {
      usableMs = nowMs;
    } else if (nowMs - usableMs >= FAULT_PATIENCE_MS) {
      throw faults.get(0);
    }
  }
}
