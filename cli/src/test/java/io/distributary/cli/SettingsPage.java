package io.distributary.cli;

import io.distributary.cli.installation.ConnectorKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;

/** The text of docs/settings.md. */
final class SettingsPage {
  static final String COMMAND =
      "mvn -q -Dquick -pl cli -am test -Dtest=SettingsPageTest -Dregenerate";

  private static final String INTRODUCTION =
      """
      <!-- Generated from the connectors' ConfigDefs by: %s -->

      # Settings

      These come on top of Connect's own, such as `name`, `tasks.max`, a sink's `topics` and `errors.*`. Set `key.converter`
      and `value.converter` to `org.apache.kafka.connect.converters.ByteArrayConverter`. A choice among words ignores letter
      case. A setting of type password is kept out of logs and validation replies. `table.NAME.SETTING`
      [overrides some of a sink's settings for one table](sink-tables.md#settings-for-one-table).
      """;

  private SettingsPage() {}

  static String text() {
    List<String> shared =
        rows(ConnectorKind.MYSQL).stream()
            .filter(rows(ConnectorKind.REDIS)::contains)
            .filter(rows(ConnectorKind.ELASTICSEARCH)::contains)
            .toList();
    return INTRODUCTION.formatted(COMMAND)
        + section("Source", ConnectorKind.SOURCE, List.of())
        + "\n## Every sink\n"
        + table(shared)
        + section("MySQL sink", ConnectorKind.MYSQL, shared)
        + section("Redis sink", ConnectorKind.REDIS, shared)
        + section("Elasticsearch sink", ConnectorKind.ELASTICSEARCH, shared);
  }

  private static String section(String title, ConnectorKind kind, List<String> except) {
    return "\n## %s\n\n`%s`\n".formatted(title, kind.plugin().getClass().getName())
        + table(rows(kind).stream().filter(row -> !except.contains(row)).toList());
  }

  private static String table(List<String> rows) {
    return "\n| setting | values | default | meaning |\n|---|---|---|---|\n"
        + String.join("", rows);
  }

  private static List<String> rows(ConnectorKind kind) {
    return kind.plugin().config().configKeys().values().stream()
        .filter(key -> !key.internalConfig)
        .map(
            key ->
                "| `%s` | %s | %s | %s |\n"
                    .formatted(key.name, values(key), initial(key), escape(key.documentation)))
        .toList();
  }

  /** A validator tells what it takes only through its text. */
  private static String values(ConfigKey key) {
    String valid = String.valueOf(key.validator);
    if (key.validator instanceof ConfigDef.CaseInsensitiveValidString) {
      return Arrays.stream(valid.replaceAll(".*\\[|]", "").toLowerCase(Locale.ROOT).split(", "))
          .sorted()
          .collect(Collectors.joining("`, `", "`", "`"));
    }
    if (valid.matches("\\[-?\\d+,\\.\\.\\..*]")) {
      return valid.replaceAll("[\\[\\]]", "").replace(",...,", " to ").replace(",...", " or more");
    }
    return key.type.name().toLowerCase(Locale.ROOT);
  }

  private static String initial(ConfigKey key) {
    if (!key.hasDefault()) {
      return "required";
    }
    String text = ConfigDef.convertToString(key.defaultValue, key.type);
    return text == null || text.isEmpty() ? "" : "`" + text + "`";
  }

  /** A star outside code would start an emphasis. */
  private static String escape(String text) {
    return text.replace("|", "\\|").replaceAll("\\*(?=[^`]*(?:`[^`]*`[^`]*)*$)", "\\\\*");
  }
}
