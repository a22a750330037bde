package io.distributary.base;

import java.util.Arrays;
import java.util.Locale;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Settings whose value is one constant of an enum, in any letter case. */
public final class Choices {
  private Choices() {}

  public static ConfigDef.Validator of(Class<? extends Enum<?>> type) {
    return ConfigDef.CaseInsensitiveValidString.in(
        Arrays.stream(type.getEnumConstants()).map(Choices::text).toArray(String[]::new));
  }

  public static <E extends Enum<E>> E read(AbstractConfig config, String setting, Class<E> type) {
    return Enum.valueOf(type, config.getString(setting).toUpperCase(Locale.ROOT));
  }

  public static String text(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT);
  }
}
