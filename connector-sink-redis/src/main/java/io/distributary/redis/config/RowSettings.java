package io.distributary.redis.config;

import io.distributary.base.Choices;
import io.distributary.base.SettingException;
import io.distributary.sink.config.NameTemplate;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.config.TableConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/**
 * The settings that say what one table's rows become.
 *
 * @param key null for the prefix, a colon and the id
 * @param member null unless rows are members
 * @param score empty unless rows are members of a sorted set
 * @param ttlMs 0 for no expiry
 */
public record RowSettings(
    ValueFormat format,
    @Nullable NameTemplate key,
    @Nullable NameTemplate member,
    String score,
    long ttlMs,
    TableConfig config) {
  public static final String VALUE_FORMAT = "redis.value.format";
  public static final String KEY = "redis.key";
  public static final String MEMBER = "redis.member";
  public static final String SCORE = "redis.score";
  public static final String TTL = "redis.ttl.ms";

  // Leaves room to add the time, and stays exact in a script's doubles.
  private static final long LONGEST_TTL_MS = 1L << 52;

  /** What a {@code put} makes. */
  public enum ValueFormat {
    HASH,
    JSON,
    SET,
    ZSET;

    public boolean hasMembers() {
      return this == SET || this == ZSET;
    }
  }

  public static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            VALUE_FORMAT,
            ConfigDef.Type.STRING,
            Choices.text(ValueFormat.HASH),
            Choices.of(ValueFormat.class),
            Importance.HIGH,
            "What a row becomes: a `hash` with a field for each value that is not null, one `json`"
                + " string, or a member of a `set` or of a sorted set (`zset`).")
        .define(
            KEY,
            ConfigDef.Type.STRING,
            null,
            NameTemplate.VALIDATOR,
            Importance.HIGH,
            "A row's key, such as `user:${key.id}:profile`, from the columns of its key, `${db}`,"
                + " `${table}` and `${topic}`. Unset, it is the prefix, a colon and the row's id.")
        .define(
            MEMBER,
            ConfigDef.Type.STRING,
            null,
            NameTemplate.VALIDATOR,
            Importance.MEDIUM,
            "A row's member in a set or sorted set, such as `${key.id}`.")
        .define(
            SCORE,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "The column that scores a row in a sorted set: a number, date or time.")
        .define(
            TTL,
            ConfigDef.Type.LONG,
            0L,
            ConfigDef.Range.between(0, LONGEST_TTL_MS),
            Importance.MEDIUM,
            "How long a key lasts after each write whose message gives no expiry; 0 for ever.");
  }

  public static PerTable<RowSettings> from(AbstractConfig config) {
    return PerTable.of(config, define(new ConfigDef()), RowSettings::parse);
  }

  private static RowSettings parse(TableConfig config) {
    ValueFormat format = Choices.read(config, VALUE_FORMAT, ValueFormat.class);
    String key = config.getString(KEY);
    String member = used(config, MEMBER, format, format.hasMembers(), "such as ${key.id}");
    String score = used(config, SCORE, format, format == ValueFormat.ZSET, "a column's name");
    if (format.hasMembers() && key == null) {
      throw missing(config, KEY, format, "such as team:${key.team} or leaderboard");
    }
    if (format.hasMembers() && config.getLong(TTL) > 0) {
      throw new SettingException(
          TTL, "Redis cannot expire one member of a set. Set " + config.toChange(TTL) + " to 0");
    }
    return new RowSettings(
        format,
        key == null ? null : NameTemplate.parse(key),
        member == null ? null : NameTemplate.parse(member),
        score == null ? "" : column(score),
        config.getLong(TTL),
        config);
  }

  /** Users also write it as the templates beside it are written. */
  private static String column(String score) {
    return score
        .replaceFirst("(?i)^\\$\\{\\s*(?:key\\.|value\\.)?(.*)}$", "$1")
        .replace("`", "")
        .strip();
  }

  /** The value of a setting that only some formats have. A table may inherit it in vain. */
  private static @Nullable String used(
      TableConfig config, String setting, ValueFormat format, boolean isNeeded, String example) {
    String value = config.getString(setting);
    if (isNeeded && value == null) {
      throw missing(config, setting, format, example);
    }
    if (!isNeeded && value != null && !config.isInherited(setting)) {
      throw new SettingException(
          setting,
          "has no effect, since %s is %s"
              .formatted(config.toChange(VALUE_FORMAT), Choices.text(format)));
    }
    return isNeeded ? value : null;
  }

  private static SettingException missing(
      TableConfig config, String setting, ValueFormat format, String example) {
    return new SettingException(
        config.toChange(setting), "is needed for a " + Choices.text(format) + ": " + example);
  }

  public SettingException refusal(String setting, String message) {
    return new SettingException(config.givenAs(setting), message);
  }
}
