package io.distributary.sink.config;

import static io.distributary.base.Validation.orUnset;

import io.distributary.base.Choices;
import io.distributary.base.Globs;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.StoreType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.connect.sink.SinkTask;

/** The settings that every sink has. */
public final class SinkConfig extends AbstractConfig {
  public static final String INPUT_FORMAT = "input.format";
  public static final String KEY_FIELDS = "key.fields";
  public static final String COLUMNS_INCLUDE = "columns.include";
  public static final String COLUMNS_EXCLUDE = "columns.exclude";
  public static final String VERBATIM_COLUMNS = "verbatim.columns";
  public static final String TARGET_FORMAT = "target.format";
  public static final String TARGET_ALLOW = "target.allow";
  public static final String TARGET_EXISTING = "target.existing";
  public static final String START_FROM = "start.from";
  public static final String SNAPSHOT_MODE = "snapshot.mode";
  public static final String HISTORY_LOSS = "history.loss";
  public static final String BATCH_MAX_BYTES = "batch.max.bytes";

  private static final long USUAL_BATCH_BYTES = 16 << 20;
  // Two larger batches overflow G1's survivor space, and collecting them costs more than they save.
  private static final int BATCHES_IN_A_HEAP = 32;

  /** What the topics hold. */
  public enum Format {
    PROTOCOL,
    DEBEZIUM,
    ROWS
  }

  /** What a dataset does with a target that already has rows. */
  public enum Existing {
    FAIL,
    KEEP,
    REPLACE
  }

  /** Where a new replica starts to read. */
  public enum StartFrom {
    EARLIEST,
    GROUP
  }

  /** What a live replica does with a routine snapshot. */
  public enum SnapshotMode {
    SKIP,
    VERIFY,
    REPAIR
  }

  /** What to do when a topic without snapshots has dropped records unread. */
  public enum HistoryLoss {
    STOP,
    CONTINUE
  }

  private final PerTable<TableSettings> tables;
  private final Map<String, Map<String, String>> overrideNames;
  private final RowAddressing addressing;

  /** Throws a {@link io.distributary.base.SettingException} for an override that cannot be used. */
  public SinkConfig(StoreType store, Map<String, String> settings) {
    super(definition(store), settings, false);
    this.tables = PerTable.of(this, TableSettings.define(new ConfigDef()), TableSettings::from);
    this.overrideNames = PerTable.overrideNames(originals(), tableSettings(store));
    this.addressing = store.addressing(this);
  }

  /** The settings that {@code table.NAME.SETTING} may override. */
  public static Set<String> tableSettings(StoreType store) {
    Set<String> names = new TreeSet<>(TableSettings.define(new ConfigDef()).names());
    names.addAll(store.tableSettings());
    return names;
  }

  public static ConfigDef definition(StoreType store) {
    ConfigDef definition = store.settings();
    choice(
        definition,
        INPUT_FORMAT,
        Format.PROTOCOL,
        "What the topics hold: protocol messages, Debezium's change events, or plain keyed rows.");
    TableSettings.define(definition)
        .define(
            VERBATIM_COLUMNS,
            ConfigDef.Type.LIST,
            "",
            Importance.LOW,
            "In Debezium events without a schema, the columns to copy as they are written, with `*`"
                + " for any text. Where the target has no type for any other column, a value that"
                + " looks like an encoded number is a bad record.")
        .define(
            TARGET_ALLOW,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "The tables (`name` or `db.name`), key prefixes, Redis keys or indices that the sink"
                + " may write to, with `*` for any text. A record for another is a bad record."
                + " Empty allows all.");
    choice(
        definition,
        TARGET_EXISTING,
        Existing.FAIL,
        "What a dataset does with a target that already has rows: stop (`fail`), write beside them"
            + " and never sweep (`keep`), or take the target over and remove the rows that it does"
            + " not have (`replace`).");
    choice(
        definition,
        START_FROM,
        StartFrom.EARLIEST,
        "Where a target with no state starts: at the earliest retained record, or on a dataset's"
            + " topic at its newest whole snapshot; or at the consumer group's offsets, to take over from another connector.");
    choice(
        definition,
        SNAPSHOT_MODE,
        SnapshotMode.SKIP,
        "What a live replica does with a routine snapshot: pass over it (`skip`), compare it with"
            + " the target and report drift (`verify`), or also mend the drift (`repair`).");
    choice(
        definition,
        HISTORY_LOSS,
        HistoryLoss.STOP,
        "What to do when a topic without snapshots has dropped records that the sink had not read."
            + " `continue` accepts the loss.");
    return definition.define(
        BATCH_MAX_BYTES,
        ConfigDef.Type.INT,
        null,
        orUnset(ConfigDef.Range.atLeast(1)),
        Importance.LOW,
        "The heap that records may take while they wait for the write before them. A task holds"
            + " two such batches. By default 16 MiB, or a 32nd of the worker's heap if that is"
            + " less.");
  }

  private static void choice(ConfigDef definition, String name, Enum<?> initial, String text) {
    definition.define(
        name,
        ConfigDef.Type.STRING,
        Choices.text(initial),
        Choices.of(initial.getDeclaringClass()),
        Importance.MEDIUM,
        text);
  }

  public String connectorName() {
    return Objects.toString(originals().get("name"), "");
  }

  /** Whether Connect's {@code errors.tolerance} lets the task go on after a bad record. */
  public boolean toleratesBadRecords() {
    return connectSetting("errors.tolerance").equalsIgnoreCase("all");
  }

  /** Whether a topic is among those that Connect's {@code topics} or {@code topics.regex} name. */
  public Predicate<String> subscription() {
    return subscriptionOf(
        connectSetting(SinkTask.TOPICS_CONFIG), connectSetting(SinkTask.TOPICS_REGEX_CONFIG));
  }

  public static Predicate<String> subscriptionOf(String topics, String regex) {
    return regex.isEmpty() ? topicsIn(topics)::contains : Pattern.compile(regex).asMatchPredicate();
  }

  public static List<String> topicsIn(String topics) {
    return Arrays.stream(topics.split(","))
        .map(String::strip)
        .filter(its -> !its.isEmpty())
        .toList();
  }

  public boolean hasTransforms() {
    return !connectSetting("transforms").isEmpty();
  }

  private String connectSetting(String name) {
    return Objects.toString(originals().get(name), "").strip();
  }

  public Format inputFormat() {
    return Choices.read(this, INPUT_FORMAT, Format.class);
  }

  public PerTable<TableSettings> tables() {
    return tables;
  }

  /** For each table that has overrides, their full names. */
  Map<String, Map<String, String>> overrideNames() {
    return overrideNames;
  }

  /** Empty under {@code topics.regex}. */
  List<String> topics() {
    return topicsIn(connectSetting(SinkTask.TOPICS_CONFIG));
  }

  /** A new one, for the caller's thread. */
  public ColumnSelection columnsOf(String db, String table) {
    return new ColumnSelection(tables.of(db, table), db, table);
  }

  public RowAddressing addressing() {
    return addressing;
  }

  public Globs verbatimColumns() {
    return Globs.anyCase(getList(VERBATIM_COLUMNS));
  }

  public TargetFormat targetFormat() {
    return new TargetFormat(tables);
  }

  public Globs targetAllow() {
    return Globs.exactCase(getList(TARGET_ALLOW));
  }

  public Existing targetExisting() {
    return Choices.read(this, TARGET_EXISTING, Existing.class);
  }

  public StartFrom startFrom() {
    return Choices.read(this, START_FROM, StartFrom.class);
  }

  public SnapshotMode snapshotMode() {
    return Choices.read(this, SNAPSHOT_MODE, SnapshotMode.class);
  }

  public HistoryLoss historyLoss() {
    return Choices.read(this, HISTORY_LOSS, HistoryLoss.class);
  }

  public long batchMaxBytes() {
    Integer given = getInt(BATCH_MAX_BYTES);
    return given != null
        ? given
        : Math.min(USUAL_BATCH_BYTES, Runtime.getRuntime().maxMemory() / BATCHES_IN_A_HEAP);
  }
}
