package io.distributary.sink.input;

import io.distributary.protocol.Message;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.TargetColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses the format that a sink's settings name, and checks what Connect does before it. */
public final class InputFormats {
  private InputFormats() {}

  /**
   * The format's {@code decode} throws a {@link io.distributary.base.SettingException} at a record
   * that shows a converter or transform to be unfit.
   *
   * @throws io.distributary.base.SettingException if the settings alone show that
   */
  public static InputFormat of(SinkConfig config, KnownColumns.Lookup targets) {
    Map<String, String> settings = settingsOf(config);
    TransformCheck transforms = new TransformCheck(config, settings);
    ConverterCheck converters = new ConverterCheck(config, settings);
    InputFormat format = unchecked(config, targets);
    return record -> {
      converters.check(record);
      List<Message> messages = format.decode(record);
      if (!messages.isEmpty()) {
        transforms.check(record, messages.get(0));
        converters.check(record, messages.get(0));
      }
      return messages;
    };
  }

  /** Throws what {@link #of} would, for validation. */
  public static void checkSettings(SinkConfig config) {
    of(config, (table, topic) -> TargetColumns.UNTYPED);
  }

  private static InputFormat unchecked(SinkConfig config, KnownColumns.Lookup targets) {
    TableMappers mappers = new TableMappers(targets, config);
    return switch (config.inputFormat()) {
      case PROTOCOL -> new ProtocolFormat();
      case DEBEZIUM -> new DebeziumFormat(mappers, config.targetFormat());
      case ROWS -> new RowsFormat(mappers);
    };
  }

  /** Connect's own settings are among them. Those that are null or blank are left out. */
  private static Map<String, String> settingsOf(SinkConfig config) {
    Map<String, String> settings = new HashMap<>();
    config
        .originals()
        .forEach(
            (name, value) -> {
              if (value instanceof String text && !text.isBlank()) {
                settings.put(name, text.strip());
              }
            });
    return settings;
  }
}
