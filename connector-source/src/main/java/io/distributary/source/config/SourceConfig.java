package io.distributary.source.config;

import static io.distributary.base.Validation.orUnset;

import io.distributary.base.Choices;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.protocol.Limits;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The source's settings. */
public final class SourceConfig extends AbstractConfig {
  public static final String NAME = "name";
  public static final String BOOTSTRAP_SERVERS = "kafka.bootstrap.servers";
  public static final String TABLES_INCLUDE = "tables.include";
  public static final String TABLES_EXCLUDE = "tables.exclude";
  public static final String COLUMNS_EXCLUDE = "columns.exclude";
  public static final String DATASETS = "datasets";
  public static final String CAPTURE = "capture";
  public static final String CAPTURE_WRITER = "capture.table.writer";
  public static final String CAPTURE_INTERVAL = "capture.interval.ms";
  public static final String TOPIC_PREFIX = "topic.prefix";
  public static final String TOPIC_PARTITIONS = "topic.partitions";
  public static final String TOPIC_REPLICATION = "topic.replication.factor";
  public static final String TOPIC_CONFIG = "topic.config.";
  public static final String SNAPSHOT_INTERVAL = "snapshot.interval.ms";
  public static final String SNAPSHOT_RATE = "snapshot.max.rows.per.second";
  public static final String HEARTBEAT_INTERVAL = "heartbeat.interval.ms";

  private static final Pattern FORBIDDEN_IN_TOPICS = Pattern.compile("[^\\w.-]");
  private static final int TABLE_INTERVAL_MS = 25;
  private static final int VIEW_INTERVAL_MS = 250;
  private static final long IDLE_SAVE_MS_A_DATASET = 300;

  /** How the source learns which keys changed. */
  public enum CaptureMode {
    BINLOG,
    TABLE,
    NONE
  }

  /** Who fills the change table. */
  public enum ChangeWriter {
    TRIGGERS,
    APPLICATION
  }

  public SourceConfig(Map<String, String> settings) {
    super(definition(), settings, false);
  }

  public static ConfigDef definition() {
    ConfigDef connection =
        ConnectionSettings.define(
            "The source server and its database: jdbc:mysql://host:3306/shop. The driver's options,"
                + " such as sslMode, go in the URL and apply to the binlog too.");
    return MetadataConnection.addTo(connection)
        .define(
            BOOTSTRAP_SERVERS,
            ConfigDef.Type.LIST,
            ConfigDef.NO_DEFAULT_VALUE,
            Importance.HIGH,
            "The brokers to publish to. Any other kafka.* setting, such as kafka.security.protocol,"
                + " also goes to the source's Kafka clients, without the prefix.")
        .define(
            TABLES_INCLUDE,
            ConfigDef.Type.LIST,
            "",
            Importance.HIGH,
            "The tables to publish, each as a dataset. * stands for any characters, and db.table"
                + " names a table of another database. New tables that match are picked up.")
        .define(
            TABLES_EXCLUDE,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "Tables to leave out although tables.include matches them.")
        .define(
            COLUMNS_EXCLUDE,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "Columns of table datasets that are never read: column, table.column or"
                + " db.table.column, with * for any characters.")
        .define(
            DATASETS,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "The names of datasets that have settings of their own: dataset.NAME.table (a table, a pattern"
                + " for shards, or a view's root table), dataset.NAME.key (the key's columns) and"
                + " dataset.NAME.shard.column (a new column that names each row's shard). A view takes"
                + " dataset.NAME.query, dataset.NAME.watch (links such as reviews.game_id=games.id) and"
                + " dataset.NAME.json.columns (result columns that hold JSON).")
        .define(
            CAPTURE,
            ConfigDef.Type.STRING,
            "binlog",
            Choices.of(CaptureMode.class),
            Importance.MEDIUM,
            "How changes are found: binlog; table, a change table for servers with no binlog"
                + " access; or none, for snapshots only.")
        .define(
            CAPTURE_WRITER,
            ConfigDef.Type.STRING,
            "triggers",
            Choices.of(ChangeWriter.class),
            Importance.LOW,
            "Who fills the change table with capture=table: triggers, whose presence is checked, or"
                + " application.")
        .define(
            CAPTURE_INTERVAL,
            ConfigDef.Type.INT,
            null,
            orUnset(Range.between(1, 60_000)),
            Importance.LOW,
            "The least time between two batches of changes. A key that changes often costs one"
                + " message a batch. By default "
                + TABLE_INTERVAL_MS
                + ", or "
                + VIEW_INTERVAL_MS
                + " in a task that has a view.")
        .define(
            TOPIC_PREFIX,
            ConfigDef.Type.STRING,
            "distributary",
            SourceConfig::requireTopicText,
            Importance.MEDIUM,
            "A dataset's topic is this, a dot and the dataset's name.")
        .define(
            TOPIC_PARTITIONS,
            ConfigDef.Type.INT,
            1,
            Range.between(1, 1000),
            Importance.MEDIUM,
            "Partitions of a topic that the source creates. A dataset keeps its count for as long as"
                + " its topic exists.")
        .define(
            TOPIC_REPLICATION,
            ConfigDef.Type.SHORT,
            null,
            orUnset(Range.atLeast(1)),
            Importance.LOW,
            "Replicas of a topic that the source creates; by default the broker decides. Settings"
                + " under topic.config.*, such as topic.config.retention.ms, go to that topic too.")
        .define(
            SNAPSHOT_INTERVAL,
            ConfigDef.Type.LONG,
            null,
            orUnset(Range.atLeast(-1)),
            Importance.MEDIUM,
            "The time between routine snapshots; by default a third of the topic's retention.ms."
                + " With -1 there are none: snapshots are taken only at first, in doubt and on request.")
        .define(
            SNAPSHOT_RATE,
            ConfigDef.Type.INT,
            0,
            Range.atLeast(0),
            Importance.MEDIUM,
            "The most rows a second that one task reads for snapshots; 0 for no limit.")
        .define(
            HEARTBEAT_INTERVAL,
            ConfigDef.Type.INT,
            5_000,
            Range.atLeast(100),
            Importance.LOW,
            "The time between heartbeats, which keep the delay that sinks report true when idle.");
  }

  /** The connector's name, under which its state is kept. */
  public String name() {
    Object name = originals().get(NAME);
    if (name == null || name.toString().isBlank() || name.toString().length() > 190) {
      throw new SettingException(NAME, "give the connector a name of at most 190 characters");
    }
    return name.toString().strip();
  }

  public ConnectionSettings connection() {
    return ConnectionSettings.from(this);
  }

  /** Connections for reading datasets. */
  public MySqlPool pool(int size) {
    return new MySqlPool(
        connection(),
        "source",
        size,
        Map.of(
            "netTimeoutForStreamingResults",
            "0",
            "useAffectedRows",
            "false",
            "useCompression",
            "false",
            "emptyStringsConvertToZero",
            "false",
            // An aggregate that this cuts is past the protocol's limit anyway.
            "sessionVariables",
            "group_concat_max_len="
                + 2 * Limits.MESSAGE_BYTES
                + ",max_sort_length=4096,sql_mode='STRICT_ALL_TABLES,ALLOW_INVALID_DATES'"));
  }

  /** A list setting without the blank items that a trailing comma leaves. */
  public List<String> names(String setting) {
    return getList(setting).stream().filter(name -> !name.isBlank()).distinct().toList();
  }

  /** By name. */
  public Map<String, DatasetSettings> datasets() {
    return DatasetSettings.all(names(DATASETS), texts(DatasetSettings.PREFIX));
  }

  public CaptureMode capture() {
    return Choices.read(this, CAPTURE, CaptureMode.class);
  }

  public boolean usesTriggers() {
    return capture() == CaptureMode.TABLE
        && Choices.read(this, CAPTURE_WRITER, ChangeWriter.class) == ChangeWriter.TRIGGERS;
  }

  public boolean isFedByApplication() {
    return capture() == CaptureMode.TABLE && !usesTriggers();
  }

  public int captureIntervalMs(boolean withViews) {
    return Objects.requireNonNullElse(
        getInt(CAPTURE_INTERVAL), withViews ? VIEW_INTERVAL_MS : TABLE_INTERVAL_MS);
  }

  /** The time between an idle task's saves. With many datasets it saves each less often. */
  public long idleSaveMs(int datasets) {
    return Math.max(getInt(HEARTBEAT_INTERVAL), IDLE_SAVE_MS_A_DATASET * datasets);
  }

  /** Characters that Kafka forbids in a topic's name are spelled as _u and their code. */
  public String topicOf(String dataset) {
    String prefix = getString(TOPIC_PREFIX);
    return (prefix.isEmpty() || prefix.endsWith(".") ? prefix : prefix + ".")
        + FORBIDDEN_IN_TOPICS
            .matcher(dataset)
            .replaceAll(found -> "_u%04x".formatted(found.group().codePointAt(0)));
  }

  public Set<String> topicsOf(Stream<String> datasets) {
    return datasets.map(this::topicOf).collect(Collectors.toSet());
  }

  /** The settings under a prefix, without it. */
  public Map<String, String> texts(String prefix) {
    Map<String, String> texts = new TreeMap<>();
    originalsWithPrefix(prefix)
        .forEach(
            (name, value) -> {
              if (value != null) {
                texts.put(name, value.toString());
              }
            });
    return texts;
  }

  private static void requireTopicText(String name, @Nullable Object value) {
    if (value == null || !value.toString().matches("[\\w.-]*")) {
      throw new ConfigException(name, value, "use only letters, digits, '.', '_' and '-'");
    }
  }
}
