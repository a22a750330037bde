package io.distributary.source.config;

import io.distributary.base.SettingException;
import java.util.List;

/** The settings that make a dataset a view, as written. */
public record ViewSpec(String name, String query, List<String> watch, List<String> jsonColumns) {
  public static final String QUERY = "query";
  public static final String WATCH = "watch";
  public static final String JSON_COLUMNS = "json.columns";

  public SettingException refusal(String part, String message) {
    return DatasetSettings.refusal(name, part, message);
  }
}
