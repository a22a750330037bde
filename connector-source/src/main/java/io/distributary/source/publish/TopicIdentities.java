package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.kafka.TopicOwnerSearch;
import io.distributary.source.kafka.TopicReader;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.MetadataRow;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides whether a dataset may publish to its topic, and under which identity. The metadata
 * answers if one of its rows names the topic; otherwise the topic's records do. It changes nothing.
 */
public final class TopicIdentities {
  private final SourceConfig config;
  private final String serverIdentity;
  private final Map<String, MetadataRow> ownRows;
  private final Map<String, MetadataRow> holdersByTopicId = new HashMap<>();
  private final Map<String, MetadataRow> holdersByTopicName = new HashMap<>();

  /** How a dataset comes to its topic. */
  public enum Access {
    /** Its own row holds the topic, so its saved progress counts. */
    RESUME,
    /** The topic holds this dataset, or the operator has let it adopt the topic. */
    SUCCEED,
    /** The topic is empty, so the first source to write to it has it. */
    CLAIM
  }

  public record Grant(Access access, String identity) {}

  /** {@code ownRows} are by dataset. {@code otherRows} must all be about this server. */
  public TopicIdentities(
      SourceConfig config,
      String serverIdentity,
      Map<String, MetadataRow> ownRows,
      List<MetadataRow> otherRows) {
    this.config = config;
    this.serverIdentity = serverIdentity;
    this.ownRows = ownRows;
    Stream.concat(ownRows.values().stream(), otherRows.stream())
        .forEach(
            row -> {
              holdersByTopicId.merge(row.state().topicId(), row, TopicIdentities::laterBound);
              holdersByTopicName.merge(row.state().topic(), row, TopicIdentities::laterBound);
            });
  }

  /** The server and table that a dataset is read from. A new dataset takes this as its identity. */
  static String sourceOf(String serverIdentity, DatasetSpec dataset) {
    return serverIdentity + "/" + dataset.table().quoted();
  }

  /**
   * Returns a grant for each dataset whose topic is among {@code topics}, by the dataset's name.
   *
   * @param onRefusal takes instead each dataset whose topic is another's
   */
  public Map<String, Grant> grant(
      Collection<DatasetSpec> datasets,
      Map<String, TopicFacts> topics,
      TopicReader reader,
      BiConsumer<DatasetSpec, SettingException> onRefusal) {
    Map<String, Grant> grants = new HashMap<>();
    BiConsumer<DatasetSpec, Supplier<Grant>> decide =
        (dataset, grant) -> {
          try {
            grants.put(dataset.name(), grant.get());
          } catch (SettingException e) {
            onRefusal.accept(dataset, e);
          }
        };
    Map<DatasetSpec, TopicFacts> unknown = new LinkedHashMap<>();
    for (DatasetSpec dataset : datasets) {
      TopicFacts topic = topics.get(config.topicOf(dataset.name()));
      if (topic == null) {
        continue;
      }
      MetadataRow holder = holdersByTopicId.get(topic.id());
      if (holder != null) {
        decide.accept(dataset, () -> fromMetadata(dataset, holder));
      } else if (topic.isEmpty()) {
        grants.put(dataset.name(), new Grant(Access.CLAIM, ownIdentity(dataset)));
      } else {
        unknown.put(dataset, topic);
      }
    }
    Map<String, TopicOwnerSearch.Finding> findings = TopicOwnerSearch.run(unknown.values(), reader);
    unknown.forEach(
        (dataset, topic) ->
            decide.accept(
                dataset,
                () -> fromRecords(dataset, Objects.requireNonNull(findings.get(topic.name())))));
    return grants;
  }

  private Grant fromMetadata(DatasetSpec dataset, MetadataRow holder) {
    String identity = identityIn(holder.state(), dataset);
    if (holder.equals(ownRows.get(dataset.name()))) {
      return new Grant(Access.RESUME, identity);
    }
    if (isOfTable(holder, dataset) || ownState(dataset).adopting()) {
      return new Grant(Access.SUCCEED, identity);
    }
    throw refusal(
        dataset,
        "the connector " + holder.connector() + " publishes " + holder.state().table() + " to it");
  }

  private Grant fromRecords(DatasetSpec dataset, TopicOwnerSearch.Finding finding) {
    boolean adopting = ownState(dataset).adopting();
    if (finding instanceof TopicOwnerSearch.Owner owner) {
      if (adopting
          || owner.identity().equals(ownIdentity(dataset))
          || owner.source().equals(sourceOf(serverIdentity, dataset))) {
        return new Grant(Access.SUCCEED, owner.identity());
      }
      throw refusal(dataset, "it holds a dataset of another server or table");
    }
    // If its topic was deleted under a running task, that task's rows went on into the new one.
    // Any other source would have named itself in its first record.
    if (adopting || ownState(dataset).topic().equals(config.topicOf(dataset.name()))) {
      return new Grant(Access.SUCCEED, ownIdentity(dataset));
    }
    throw refusal(
        dataset,
        finding instanceof TopicOwnerSearch.NoOwner none && none.readForbidden()
            ? "it has records, and the source needs Kafka's Read privilege on it to learn whose they are"
            : "it has records that name no dataset");
  }

  /** What the copies know the dataset by, even if its topic has been deleted since. */
  private String ownIdentity(DatasetSpec dataset) {
    MetadataRow former = holdersByTopicName.get(config.topicOf(dataset.name()));
    return identityIn(
        former != null && isOfTable(former, dataset) ? former.state() : ownState(dataset), dataset);
  }

  private String identityIn(DatasetState state, DatasetSpec dataset) {
    return state.identity().isEmpty() ? sourceOf(serverIdentity, dataset) : state.identity();
  }

  private DatasetState ownState(DatasetSpec dataset) {
    MetadataRow row = ownRows.get(dataset.name());
    return row == null ? DatasetState.NEW : row.state();
  }

  private SettingException refusal(DatasetSpec dataset, String why) {
    return new SettingException(
        SourceConfig.TOPIC_PREFIX,
        "dataset %s cannot have the topic %s: %s. A topic holds one dataset, so choose another prefix; or, if this table is to replace what the copies hold, run `distributary adopt`"
            .formatted(dataset.name(), config.topicOf(dataset.name()), why));
  }

  private static boolean isOfTable(MetadataRow row, DatasetSpec dataset) {
    return row.state().table().equals(dataset.table().toString());
  }

  /**
   * The first release kept no such epoch. Among its rows, the first stays: this connector's own.
   */
  private static MetadataRow laterBound(MetadataRow first, MetadataRow second) {
    return second.state().boundEpoch() > first.state().boundEpoch() ? second : first;
  }
}
