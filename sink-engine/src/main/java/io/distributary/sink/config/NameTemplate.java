package io.distributary.sink.config;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/**
 * A name that is made from {@code ${db}}, {@code ${table}}, {@code ${topic}} and {@code
 * ${key.COLUMN}}. What a placeholder is replaced by is never read as a placeholder.
 *
 * @param literals the text before each placeholder, and after the last
 * @param placeholders each as it is spelt between its braces
 */
public record NameTemplate(List<String> literals, List<String> placeholders) {
  private static final String KEY = "key.";
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "\\$\\{\\s*(?:(db|table|topic)|key\\.\\s*([^{}\\s][^{}]*?))\\s*}",
          Pattern.CASE_INSENSITIVE);

  /** For a setting that holds a template, or is unset. */
  public static final ConfigDef.Validator VALIDATOR =
      ConfigDef.LambdaValidator.with(
          (name, value) -> {
            if (value instanceof String text
                && parse(text).literals.stream().anyMatch(literal -> literal.contains("${"))) {
              throw new ConfigException(
                  name, value, "the placeholders are ${key.COLUMN}, ${db}, ${table} and ${topic}");
            }
          },
          () -> "");

  public static NameTemplate parse(String text) {
    List<String> literals = new ArrayList<>();
    List<String> placeholders = new ArrayList<>();
    int end = 0;
    for (Matcher found = PLACEHOLDER.matcher(text); found.find(); end = found.end()) {
      literals.add(text.substring(end, found.start()));
      placeholders.add(
          found.group(1) == null ? KEY + found.group(2) : found.group(1).toLowerCase(Locale.ROOT));
    }
    literals.add(text.substring(end));
    return new NameTemplate(List.copyOf(literals), List.copyOf(placeholders));
  }

  /** The template of one table's rows, in which only the key's placeholders are left. */
  public NameTemplate bind(String db, String table, String topic) {
    Map<String, String> values = Map.of("db", db, "table", table, "topic", topic);
    List<String> texts = new ArrayList<>();
    List<String> left = new ArrayList<>();
    StringBuilder text = new StringBuilder(literals.get(0));
    for (int at = 0; at < placeholders.size(); at++) {
      String value = values.get(placeholders.get(at));
      if (value == null) {
        texts.add(text.toString());
        left.add(placeholders.get(at));
        text.setLength(0);
      } else {
        text.append(value);
      }
      text.append(literals.get(at + 1));
    }
    texts.add(text.toString());
    return new NameTemplate(List.copyOf(texts), List.copyOf(left));
  }

  public boolean usesTable() {
    return placeholders.contains("table");
  }

  public boolean usesTopic() {
    return placeholders.contains("topic");
  }

  /** The columns of the key's placeholders, in their order and as they are spelt. */
  public List<String> keyColumns() {
    return placeholders.stream()
        .filter(name -> name.startsWith(KEY))
        .map(name -> name.substring(KEY.length()))
        .toList();
  }

  /**
   * The name for a row, with each value as {@link Key#valueOf} gives it. It needs a template that
   * has been bound. Values are not escaped, so two keys can give one name.
   *
   * @throws BadRecordException if the key lacks a column
   */
  public String render(Key key) {
    StringBuilder name = new StringBuilder(literals.get(0));
    for (int at = 0; at < placeholders.size(); at++) {
      name.append(key.valueOf(placeholders.get(at).substring(KEY.length())));
      name.append(literals.get(at + 1));
    }
    return name.toString();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(literals.get(0));
    for (int at = 0; at < placeholders.size(); at++) {
      text.append("${").append(placeholders.get(at)).append('}').append(literals.get(at + 1));
    }
    return text.toString();
  }
}
