package io.distributary.base;

import java.time.Duration;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** How every connector reaches its server. */
public record ConnectionSettings(
    String url, @Nullable String user, @Nullable String password, Duration timeout) {
  public static final String URL = "connection.url";
  public static final String USER = "connection.user";
  public static final String PASSWORD = "connection.password";
  public static final String TIMEOUT = "connection.timeout.ms";

  public static ConfigDef define(String urlDescription) {
    return new ConfigDef()
        // A URL can hold a password; this type keeps it out of logs and validation replies.
        .define(
            URL,
            ConfigDef.Type.PASSWORD,
            ConfigDef.NO_DEFAULT_VALUE,
            Importance.HIGH,
            urlDescription)
        .define(USER, ConfigDef.Type.STRING, null, Importance.HIGH, "The user to log in as.")
        .define(PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "That user's password.")
        .define(
            TIMEOUT,
            ConfigDef.Type.INT,
            30_000,
            Range.atLeast(100),
            Importance.LOW,
            "How long one call to the server may take before it counts as an outage.");
  }

  public static ConnectionSettings from(AbstractConfig config) {
    Password url = config.getPassword(URL);
    if (url == null || url.value().isEmpty()) {
      throw new SettingException(URL, "is empty; set it to the server's URL");
    }
    Password password = config.getPassword(PASSWORD);
    return new ConnectionSettings(
        url.value(),
        config.getString(USER),
        password == null ? null : password.value(),
        Duration.ofMillis(config.getInt(TIMEOUT)));
  }

  @Override
  public String toString() {
    return "ConnectionSettings[hidden]";
  }
}
