package io.distributary.source;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.SettingNames;
import io.distributary.base.UnavailableException;
import io.distributary.base.Validation;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.source.capture.binlog.BinlogServer;
import io.distributary.source.capture.table.StorageIds;
import io.distributary.source.capture.table.TriggerCoverage;
import io.distributary.source.catalog.ColumnFilter;
import io.distributary.source.catalog.DatasetFinder;
import io.distributary.source.catalog.LayoutResolver;
import io.distributary.source.catalog.MissingTableException;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.MetadataConnection;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.SourcePools;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.KafkaRecordSender;
import io.distributary.source.kafka.KafkaTopicAdmin;
import io.distributary.source.kafka.KafkaTopicReader;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.publish.TopicIdentities;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.HoldingTasks;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.MySqlMetadataStore;
import io.distributary.source.state.SourceServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.Config;
import org.jspecify.annotations.Nullable;

/** Tries a config against the servers, changing nothing. */
final class SourceValidator {
  private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";

  private final Validation validation;
  private final SourceConfig config;
  private final SourcePools pools;
  private final MySqlPool pool;
  private final Map<DatasetSpec, DatasetLayout> layouts = new LinkedHashMap<>();

  private SourceValidator(Validation validation, SourceConfig config, SourcePools pools) {
    this.validation = validation;
    this.config = config;
    this.pools = pools;
    this.pool = pools.source();
  }

  static Config validate(Map<String, String> settings) {
    Validation validation = new Validation(SourceConfig.definition(), settings);
    new SettingNames(SourceConfig.definition().names())
        .withFamily(DatasetSettings.PREFIX, DatasetSettings.PARTS)
        .passingOn("kafka.", ProducerConfig.configNames())
        .passingOn("kafka.", ConsumerConfig.configNames())
        .passingOn("kafka.", AdminClientConfig.configNames())
        .passingOn(SourceConfig.TOPIC_CONFIG, List.of())
        .reserving("table", "key")
        .check(settings, validation);
    boolean parses = validation.passedSoFar();
    validation.check(() -> requireMessagesUntouched(settings));
    if (parses) {
      validation.check(
          () -> {
            Map<String, String> named = new HashMap<>(settings);
            named.putIfAbsent(SourceConfig.NAME, "unnamed");
            SourceConfig config = new SourceConfig(named);
            try (SourcePools pools = SourcePools.open(config, 1)) {
              new SourceValidator(validation, config, pools).checkServers();
            }
          });
    }
    return validation.reply();
  }

  /** Sinks rely on every message arriving, as it is, on its partition. */
  static void requireMessagesUntouched(Map<String, String> settings) {
    for (String converter : List.of("key.converter", "value.converter")) {
      if (!Objects.requireNonNullElse(settings.get(converter), BYTES)
          .strip()
          .matches("(.*\\.)?ByteArray(Converter)?")) {
        throw new SettingException(
            converter, "the source writes protocol messages as they are; set it to " + BYTES);
      }
    }
    if (!Objects.requireNonNullElse(settings.get("transforms"), "").isBlank()) {
      throw new SettingException(
          "transforms",
          "the source's messages cannot be transformed; use topic.prefix, columns.exclude or a view instead");
    }
    if (Objects.requireNonNullElse(settings.get("errors.tolerance"), "")
        .strip()
        .equalsIgnoreCase("all")) {
      throw new SettingException(
          "errors.tolerance", "a skipped row would leave the copies wrong; set it to none");
    }
  }

  private void checkServers() {
    if (config.names(SourceConfig.TABLES_INCLUDE).isEmpty()
        && config.names(SourceConfig.DATASETS).isEmpty()) {
      throw new SettingException(
          SourceConfig.TABLES_INCLUDE, "name the tables to publish, or list views in datasets");
    }
    DatasetFinder catalog =
        pool.call("connect to MySQL", connection -> new DatasetFinder(config, connection));
    for (String pattern : config.names(SourceConfig.TABLES_INCLUDE)) {
      if (pattern.contains("*") && catalog.matching(pattern).isEmpty()) {
        validation.refuse(
            SourceConfig.TABLES_INCLUDE,
            pattern
                + " matches no table that connection.user may see; * stands for any characters, as in orders_*");
      }
    }
    List<DatasetSpec> datasets = catalog.all();
    validation.check(() -> requireKeysUsed(datasets));
    datasets.forEach(dataset -> validation.check(() -> layouts.put(dataset, layout(dataset))));
    if (layouts.size() == datasets.size()) {
      checkExclusions(catalog);
    }
    validation.check(() -> pool.run("identify the server", SplitReadsCheck::requireOneServer));
    validation.check(() -> pool.run("check capture", this::checkCapture));
    Map<String, TopicFacts> topics = new HashMap<>();
    validation.check(() -> topics.putAll(rehearseTopics(datasets)));
    SourceServer server = SourceServer.of(pools);
    validation.check(
        pools.areSeparate() ? MetadataConnection.URL : ConnectionSettings.URL,
        () -> {
          new MetadataCheck(pools).requireMetadata();
          checkOwners(datasets, topics, server);
        });
  }

  private DatasetLayout layout(DatasetSpec dataset) {
    try {
      return pool.call(
          "read dataset " + dataset.name(),
          connection -> {
            DatasetLayout layout = LayoutResolver.resolve(dataset, config, connection);
            for (DatasetLayout part : layout.parts()) {
              Sql.execute(connection, "SELECT 1 FROM " + part.root().name().quoted() + " LIMIT 0");
            }
            return layout;
          });
    } catch (MissingTableException e) {
      throw dataset.refusal(String.valueOf(e.getMessage()));
    }
  }

  private void requireKeysUsed(List<DatasetSpec> datasets) {
    for (DatasetSettings settings : config.datasets().values()) {
      if (datasets.stream().noneMatch(dataset -> dataset.name().equals(settings.name()))) {
        throw settings.refusal(
            DatasetSettings.KEY,
            "there is no dataset "
                + settings.name()
                + "; name a table of tables.include, or list the dataset in datasets");
      }
    }
  }

  /** A mistyped exclusion would publish what it is meant to keep back. */
  private void checkExclusions(DatasetFinder catalog) {
    for (String pattern : config.names(SourceConfig.COLUMNS_EXCLUDE)) {
      if (layouts.values().stream()
          .filter(layout -> layout.query() == null)
          .flatMap(layout -> layout.parts().stream())
          .map(DatasetLayout::root)
          .noneMatch(
              table ->
                  table.columns().stream()
                      .anyMatch(column -> ColumnFilter.matches(pattern, table.name(), column)))) {
        validation.refuse(
            SourceConfig.COLUMNS_EXCLUDE,
            pattern + " matches no column of a table dataset; correct or remove it");
      }
    }
    for (String pattern : config.names(SourceConfig.TABLES_EXCLUDE)) {
      if (!pattern.contains("*") && catalog.matching(pattern).isEmpty()) {
        validation.refuse(
            SourceConfig.TABLES_EXCLUDE,
            pattern
                + " matches no table; correct it, or end it with * if the table is yet to come");
      }
    }
  }

  private void checkCapture(Connection connection) throws SQLException {
    switch (config.capture()) {
      case BINLOG -> {
        BinlogServer.require(connection, layouts.values());
        BinlogServer.requireAccess(config, connection);
        new MetadataCheck(pools).requireBarrier(connection);
      }
      case TABLE -> {
        ServerInfo server = ServerInfo.of(connection);
        StorageIds.requireAccess(connection, server);
        TriggerCoverage coverage = new TriggerCoverage(config, server, connection);
        layouts.forEach((dataset, layout) -> coverage.requireComplete(dataset.name(), layout));
      }
      case NONE -> {}
    }
  }

  private Map<String, TopicFacts> rehearseTopics(List<DatasetSpec> datasets) {
    Map<String, TopicFacts> topics;
    try (KafkaTopicAdmin admin = new KafkaTopicAdmin(config)) {
      topics = admin.rehearse(config.topicsOf(datasets.stream().map(DatasetSpec::name)));
      new KafkaRecordSender(config).close(Duration.ZERO);
    } catch (UnavailableException e) {
      throw new SettingException(SourceConfig.BOOTSTRAP_SERVERS, String.valueOf(e.getMessage()));
    }
    topics.values().forEach(TopicFacts::requireUncompacted);
    return topics;
  }

  /** Refuses a name or a topic that is another source's. */
  private void checkOwners(
      List<DatasetSpec> datasets, Map<String, TopicFacts> topics, SourceServer server) {
    new HoldingTasks(pools.metadata(), config.name())
        .read(datasets.stream().map(DatasetSpec::name).toList(), server);
    MySqlMetadataStore metadata = new MySqlMetadataStore(pools.metadata(), config.name());
    Map<String, MetadataRow> rows =
        metadata.rows().stream().collect(Collectors.toMap(MetadataRow::dataset, row -> row));
    try {
      new TopicIdentities(config, server.identity(), rows, metadata.otherConnectorsRows(server))
          .grant(
              datasets,
              topics,
              new KafkaTopicReader(config),
              (dataset, refusal) -> {
                throw refusal;
              });
    } catch (UnavailableException e) {
      throw new SettingException(SourceConfig.BOOTSTRAP_SERVERS, String.valueOf(e.getMessage()));
    }
    rows.values()
        .forEach(row -> requireSamePartitions(row.state(), topics.get(row.state().topic())));
  }

  /** Refuses more partitions for a topic in use, since keys would move between them. */
  private void requireSamePartitions(DatasetState state, @Nullable TopicFacts topic) {
    if (topic != null
        && topic.id().equals(state.topicId())
        && config.getInt(SourceConfig.TOPIC_PARTITIONS) > state.partitions()) {
      throw new SettingException(
          SourceConfig.TOPIC_PARTITIONS,
          topic.name()
              + " keeps its "
              + state.partitions()
              + " partitions; to have more, stop the connector and delete the topic");
    }
  }
}
