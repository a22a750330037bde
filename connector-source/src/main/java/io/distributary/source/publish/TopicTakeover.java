package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.TaskProducer;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicClaim;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.kafka.TopicProducer;
import io.distributary.source.publish.TopicIdentities.Access;
import io.distributary.source.publish.TopicIdentities.Grant;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.MetadataStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One attempt to claim some datasets under new epochs, and to tie each to its topic. A refusal
 * concerns its dataset alone. It waits for the servers, and any thread may run it.
 */
final class TopicTakeover {
  private static final long CLAIM_POLL_MS = 2;

  private final Means means;
  private final SourceConfig config;

  /** Those that have not been refused so far. */
  private final List<DatasetSpec> candidates;

  private final Map<String, TopicFacts> topics = new HashMap<>();
  private final Map<String, MetadataRow> rows = new HashMap<>();
  private final Map<String, Grant> grants = new HashMap<>();
  private final Map<DatasetSpec, SettingException> refusals = new LinkedHashMap<>();

  /** What all of a session's takeovers work with. */
  record Means(
      SourceConfig config,
      SourceClients clients,
      String serverIdentity,
      TopicAdmin admin,
      TaskProducer producer,
      ForeignWriters foreignWriters,
      TimeSource time) {}

  /** A dataset, ready to publish once its progress has been saved. */
  record Taken(DatasetSpec spec, DatasetProgress progress, TopicFacts topic) {}

  /** {@code row} is as it was claimed, with the problem. It has not been saved. */
  record Refused(SettingException cause, MetadataRow row) {}

  record TakeoverResult(List<Taken> taken, List<Refused> refused) {}

  private record SentClaim(DatasetSpec dataset, TopicClaim claim, TopicProducer producer) {}

  TopicTakeover(Means means, List<DatasetSpec> datasets) {
    this.means = means;
    this.config = means.config();
    this.candidates = new ArrayList<>(datasets);
  }

  /**
   * With {@code triesWriting}, a claim goes to each topic, not only to the empty ones. That shows a
   * missing privilege, and spares the task's thread the producer's first look at the topic.
   */
  TakeoverResult run(boolean triesWriting) throws InterruptedException {
    List<String> names = candidates.stream().map(DatasetSpec::name).toList();
    ensure(config.topicsOf(names.stream()));
    check(dataset -> topicOf(dataset).requireUncompacted());
    check(dataset -> means.foreignWriters().requireGoneFrom(topicOf(dataset)));
    MetadataStore metadata = means.clients().metadata();
    rows.putAll(metadata.claim(names));
    means.clients().claimed(names);
    describeShortTopicsAgain();
    grants.putAll(
        new TopicIdentities(config, means.serverIdentity(), rows, metadata.otherConnectorsRows())
            .grant(List.copyOf(candidates), topics, means.clients().topicReader(), this::refuse));
    configureNewTopics();
    growSmallTopics();
    means.producer().lookUp(candidates.stream().map(its -> topicOf(its).name()).toList());
    sendClaims(triesWriting);
    return new TakeoverResult(
        candidates.stream().map(this::tie).toList(),
        refusals.keySet().stream().map(this::refused).toList());
  }

  private void ensure(Set<String> names) throws InterruptedException {
    Map<String, SettingException> refused = new HashMap<>();
    topics.putAll(means.admin().ensure(names, refused::put));
    check(
        dataset -> {
          SettingException refusal = refused.get(config.topicOf(dataset.name()));
          if (refusal != null) {
            throw refusal;
          }
        });
  }

  /** Until the claim, a predecessor could save offsets past the ends that were described. */
  private void describeShortTopicsAgain() throws InterruptedException {
    Set<String> seemShort = new HashSet<>();
    for (MetadataRow row : rows.values()) {
      TopicFacts topic = topics.get(row.state().topic());
      if (topic != null && topic.endsBefore(row.state().acknowledged())) {
        seemShort.add(topic.name());
      }
    }
    if (!seemShort.isEmpty()) {
      ensure(seemShort);
    }
  }

  /** A client may have had the broker create a topic, with the broker's settings. */
  private void configureNewTopics() throws InterruptedException {
    Set<String> fresh =
        config.topicsOf(
            candidates.stream()
                .filter(dataset -> grantOf(dataset).access() != Access.RESUME)
                .map(DatasetSpec::name));
    // The grants rest on the offsets as they were first described.
    means
        .admin()
        .configure(fresh)
        .forEach((name, later) -> topics.merge(name, later, TopicFacts::withSettingsOf));
  }

  /** A consumer may have had the broker create a topic, with the broker's partition count. */
  private void growSmallTopics() {
    int wanted = config.getInt(SourceConfig.TOPIC_PARTITIONS);
    Predicate<DatasetSpec> isSmall =
        dataset ->
            grantOf(dataset).access() != Access.RESUME && topicOf(dataset).partitions() < wanted;
    check(
        dataset -> {
          if (isSmall.test(dataset)) {
            means.admin().grow(topicOf(dataset).name(), wanted);
          }
        });
    if (candidates.stream().anyMatch(isSmall)) {
      throw new UnavailableException("The topics are getting their " + wanted + " partitions");
    }
  }

  /** After a lost claim the next attempt reads from the topic who has won. */
  private void sendClaims(boolean toAll) throws InterruptedException {
    List<SentClaim> claims = new ArrayList<>();
    try {
      for (DatasetSpec dataset : candidates) {
        Grant grant = grantOf(dataset);
        if (toAll || grant.access() == Access.CLAIM) {
          TopicProducer producer = new TopicProducer(means.producer());
          TopicClaim claim =
              new TopicClaim(
                  producer, topicOf(dataset), dataset, grant.identity(), means.time().nowMs());
          claims.add(new SentClaim(dataset, claim, producer));
        }
      }
      long deadlineMs = means.time().elapsedMs() + config.connection().timeout().toMillis();
      for (SentClaim sent : claims) {
        if (!lands(sent, deadlineMs)) {
          continue;
        }
        if (sent.claim().cameFirst()) {
          topics.put(topicOf(sent.dataset()).name(), topicOf(sent.dataset()).withClaim());
        } else if (grantOf(sent.dataset()).access() == Access.CLAIM) {
          throw new UnavailableException("Another producer was first to write to a new topic");
        }
      }
    } finally {
      claims.forEach(sent -> sent.producer().close());
    }
  }

  /** False if Kafka refuses it. */
  private boolean lands(SentClaim sent, long deadlineMs) throws InterruptedException {
    while (!sent.claim().hasLanded()) {
      means.producer().requireHealthy();
      RuntimeException failure = sent.producer().failure();
      if (failure instanceof SettingException refusal) {
        refuse(sent.dataset(), refusal);
        return false;
      }
      if (failure != null) {
        throw failure;
      }
      if (means.time().elapsedMs() > deadlineMs) {
        throw new UnavailableException("Kafka has not acknowledged a new topic's first record");
      }
      means.time().sleep(CLAIM_POLL_MS);
    }
    return true;
  }

  private Taken tie(DatasetSpec dataset) {
    Grant grant = grantOf(dataset);
    DatasetProgress progress = new DatasetProgress(rowOf(dataset), means.time());
    if (grant.access() == Access.RESUME) {
      progress.resumeTopic(topicOf(dataset), dataset.table(), grant.identity());
    } else {
      progress.takeTopic(topicOf(dataset), dataset.table(), grant.identity());
    }
    return new Taken(dataset, progress, topicOf(dataset));
  }

  private Refused refused(DatasetSpec dataset) {
    SettingException cause = Objects.requireNonNull(refusals.get(dataset));
    MetadataRow row = rowOf(dataset);
    return new Refused(
        cause, row.withState(row.state().withProblem(String.valueOf(cause.getMessage()))));
  }

  /** Refuses each candidate for which the check throws a SettingException. */
  private void check(Consumer<DatasetSpec> check) {
    for (DatasetSpec dataset : List.copyOf(candidates)) {
      try {
        check.accept(dataset);
      } catch (SettingException e) {
        refuse(dataset, e);
      }
    }
  }

  private void refuse(DatasetSpec dataset, SettingException cause) {
    candidates.remove(dataset);
    refusals.put(dataset, cause);
  }

  private TopicFacts topicOf(DatasetSpec dataset) {
    return Objects.requireNonNull(topics.get(config.topicOf(dataset.name())));
  }

  private Grant grantOf(DatasetSpec dataset) {
    return Objects.requireNonNull(grants.get(dataset.name()));
  }

  private MetadataRow rowOf(DatasetSpec dataset) {
    return Objects.requireNonNull(rows.get(dataset.name()));
  }
}
