package io.distributary.source.config;

import io.distributary.base.SettingException;
import io.distributary.jdbc.TableName;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code dataset.NAME.*} settings of one dataset, as written.
 *
 * @param table empty if the settings only give a key to a table of {@code tables.include}
 * @param key empty for the table's own
 * @param shardColumn empty for none
 */
public record DatasetSettings(
    String name, String table, List<String> key, String shardColumn, @Nullable ViewSpec view) {
  public static final String TABLE = "table";
  public static final String KEY = "key";
  public static final String SHARD_COLUMN = "shard.column";
  public static final String PREFIX = "dataset.";
  public static final List<String> PARTS =
      List.of(TABLE, KEY, SHARD_COLUMN, ViewSpec.QUERY, ViewSpec.WATCH, ViewSpec.JSON_COLUMNS);

  /** By name. {@code settings} are those under the prefix, without it. */
  static Map<String, DatasetSettings> all(List<String> listed, Map<String, String> settings) {
    Map<String, String> unread = new TreeMap<>(settings);
    Map<String, DatasetSettings> all = new LinkedHashMap<>();
    listed.forEach(name -> all.put(name, take(name, unread)));
    unread.forEach(
        (setting, value) -> {
          String name = setting.substring(0, Math.max(0, setting.lastIndexOf('.')));
          if (!setting.equals(name + "." + KEY)) {
            throw new SettingException(
                PREFIX + setting,
                "is not a setting of a listed dataset; list the dataset in datasets, and give it"
                    + " only these: "
                    + String.join(", ", PARTS));
          }
          all.put(name, new DatasetSettings(name, "", columns(value), "", null));
        });
    return all;
  }

  /** Whether {@code datasets} lists it. */
  public boolean isListed() {
    return !table.isEmpty();
  }

  /** Whether its table is a pattern. */
  public boolean hasWildcard() {
    return table.contains("*");
  }

  public boolean hasShards() {
    return hasWildcard() || !shardColumn.isEmpty();
  }

  public SettingException refusal(String part, String message) {
    return refusal(name, part, message);
  }

  static SettingException refusal(String name, String part, String message) {
    return new SettingException(PREFIX + name + "." + part, message);
  }

  private static DatasetSettings take(String name, Map<String, String> unread) {
    if (!name.matches("[\\w-]{1,64}")) {
      throw new SettingException(
          SourceConfig.DATASETS, "a dataset's name has up to 64 letters, digits, '_' and '-'");
    }
    Function<String, String> part =
        suffix -> Objects.requireNonNullElse(unread.remove(name + "." + suffix), "").strip();
    String table = part.apply(TABLE);
    ViewSpec view =
        new ViewSpec(
            name,
            part.apply(ViewSpec.QUERY).replaceFirst(";\\z", ""),
            list(part.apply(ViewSpec.WATCH)),
            list(part.apply(ViewSpec.JSON_COLUMNS)));
    boolean isView = !view.query().isEmpty();
    if (!isView && !(view.watch().isEmpty() && view.jsonColumns().isEmpty())) {
      throw view.refusal(ViewSpec.QUERY, "is missing; give the view's SELECT");
    }
    if (isView && table.isEmpty()) {
      throw view.refusal(TABLE, "is missing; name the table whose key is the view's key");
    }
    String shardColumn = part.apply(SHARD_COLUMN).replace("`", "");
    if (!shardColumn.matches("(?i)(?!" + TableName.STATE_PREFIX + ")[\\p{L}\\w$-]{0,64}")) {
      throw refusal(
          name,
          SHARD_COLUMN,
          "give a column's name of up to 64 letters, digits and '_' that does not start with "
              + TableName.STATE_PREFIX);
    }
    DatasetSettings settings =
        new DatasetSettings(
            name,
            table.isEmpty() ? name : table,
            columns(part.apply(KEY)),
            shardColumn,
            isView ? view : null);
    if (isView && settings.hasShards()) {
      throw view.refusal(
          ViewSpec.QUERY,
          "a view has one root table, and no shards; leave the query out, or give each shard a view of its own");
    }
    return settings;
  }

  /** Also takes them as SQL writes them: {@code (`id`, `team`)}. */
  private static List<String> columns(String text) {
    return list(text.strip().replaceFirst("(?s)^\\((.*)\\)$", "$1").replace("`", ""));
  }

  private static List<String> list(String text) {
    return Arrays.stream(text.split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
