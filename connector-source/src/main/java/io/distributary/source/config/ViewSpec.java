package io.distributary.source.config;

import io.distributary.base.SettingException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/** The {@code dataset.NAME.*} settings of one view, as written. */
public record ViewSpec(
    String name, String table, String query, List<String> watch, List<String> jsonColumns) {
  public static final String TABLE = "table";
  public static final String QUERY = "query";
  public static final String WATCH = "watch";
  public static final String JSON_COLUMNS = "json.columns";
  static final String PREFIX = "dataset.";

  /** {@code settings} are those under the prefix, without it. */
  static List<ViewSpec> all(List<String> names, Map<String, String> settings) {
    Map<String, String> unread = new TreeMap<>(settings);
    List<ViewSpec> views = names.stream().map(name -> take(name, unread)).toList();
    if (!unread.isEmpty()) {
      throw new SettingException(
          PREFIX + unread.keySet().iterator().next(),
          "is not a setting of a listed view; list the view in datasets, and give it table, query,"
              + " watch and json.columns only");
    }
    return views;
  }

  public SettingException refusal(String part, String message) {
    return new SettingException(PREFIX + name + "." + part, message);
  }

  private static ViewSpec take(String name, Map<String, String> unread) {
    if (!name.matches("[\\w-]{1,64}")) {
      throw new SettingException(
          SourceConfig.DATASETS, "a view's name has up to 64 letters, digits, '_' and '-'");
    }
    Function<String, String> part =
        suffix -> Objects.requireNonNullElse(unread.remove(name + "." + suffix), "").strip();
    ViewSpec view =
        new ViewSpec(
            name,
            part.apply(TABLE),
            part.apply(QUERY).replaceFirst(";\\z", ""),
            list(part.apply(WATCH)),
            list(part.apply(JSON_COLUMNS)));
    if (view.table.isEmpty()) {
      throw view.refusal(TABLE, "is missing; name the table whose primary key is the view's key");
    }
    if (view.query.isEmpty()) {
      throw view.refusal(QUERY, "is missing; give the view's SELECT");
    }
    return view;
  }

  private static List<String> list(String text) {
    return Arrays.stream(text.split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
