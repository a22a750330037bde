package io.distributary.base;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.errors.ConnectException;

/** Gathers the reply to {@code Connector.validate}, each error on the setting that causes it. */
public final class Validation {
  private final Map<String, ConfigValue> values = new LinkedHashMap<>();

  public Validation(ConfigDef definition, Map<String, String> settings) {
    definition.validate(settings).forEach(value -> values.put(value.name(), value));
  }

  /** For a setting whose default is worked out. */
  public static ConfigDef.Validator orUnset(ConfigDef.Validator validator) {
    return ConfigDef.LambdaValidator.with(
        (name, value) -> {
          if (value != null) {
            validator.ensureValid(name, value);
          }
        },
        validator::toString);
  }

  public boolean passedSoFar() {
    return values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
  }

  public void refuse(String setting, String message) {
    values.computeIfAbsent(setting, ConfigValue::new).addErrorMessage(message);
  }

  /** Runs a check. A failure that names no setting is put on the connection's URL. */
  public void check(Runnable check) {
    check(ConnectionSettings.URL, check);
  }

  /** Runs a check. A failure that names no setting is put on this one. */
  public void check(String setting, Runnable check) {
    try {
      check.run();
    } catch (SettingException e) {
      refuse(e.setting(), String.valueOf(e.getMessage()));
    } catch (ConnectException | UnavailableException e) {
      // When Connect refuses to create a connector, it lists the messages without their settings.
      refuse(setting, setting + ": " + e.getMessage());
    }
  }

  public Config reply() {
    return new Config(new ArrayList<>(values.values()));
  }
}
