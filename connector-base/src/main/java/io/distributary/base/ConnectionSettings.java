package io.distributary.base;

import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * How every connector reaches its server.
 *
 * @param prefix what precedes {@code connection.} in the names of the settings that gave these
 */
public record ConnectionSettings(
    String url, @Nullable String user, @Nullable String password, Duration timeout, String prefix) {
  public static final String URL = "connection.url";
  public static final String USER = "connection.user";
  public static final String PASSWORD = "connection.password";
  public static final String TIMEOUT = "connection.timeout.ms";

  private static final Pattern NAMES = Pattern.compile("\\bconnection\\.(url|user|password)\\b");

  public ConnectionSettings(
      String url, @Nullable String user, @Nullable String password, Duration timeout) {
    this(url, user, password, timeout, "");
  }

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

  /** A setting's name, or advice that names settings, as it applies to this connection. */
  public String withOwnNames(String text) {
    return NAMES.matcher(text).replaceAll(prefix + "$0");
  }

  @Override
  public String toString() {
    return "ConnectionSettings[hidden]";
  }
}
