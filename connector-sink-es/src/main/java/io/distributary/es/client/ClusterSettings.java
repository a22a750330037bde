package io.distributary.es.client;

import static io.distributary.base.ConnectionSettings.PASSWORD;
import static io.distributary.base.ConnectionSettings.URL;
import static io.distributary.base.ConnectionSettings.USER;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.TrustSetting;
import java.time.Duration;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** How to reach the cluster and log in to it. */
public record ClusterSettings(
    Nodes nodes, @Nullable Login login, SSLContext tls, Duration timeout) {
  public static final String API_KEY = "connection.api.key";

  /**
   * An Authorization header, and the settings to blame for a wrong secret and for too few rights.
   */
  public record Login(Password header, String secretSetting, String accountSetting) {}

  public static ConfigDef define() {
    return TrustSetting.define(
        ConnectionSettings.define(
                "The cluster, as `http://host:9200` or `https://host:9200`. Give several nodes with"
                    + " commas between them.")
            .define(
                API_KEY,
                ConfigDef.Type.PASSWORD,
                null,
                Importance.MEDIUM,
                "An API key, encoded or as `id:key`, in place of a user and password."));
  }

  public static ClusterSettings from(AbstractConfig config) {
    ConnectionSettings connection = ConnectionSettings.from(config);
    Nodes nodes = Nodes.parse(connection.url());
    if (TrustSetting.isGiven(config) && !nodes.useTls()) {
      throw new SettingException(
          URL, "must start with https://, as " + TrustSetting.CA + " is set");
    }
    return new ClusterSettings(
        nodes,
        login(connection, nodes, config.getPassword(API_KEY)),
        TrustSetting.sslContext(config),
        connection.timeout());
  }

  private static @Nullable Login login(
      ConnectionSettings connection, Nodes nodes, @Nullable Password apiKey) {
    String user = connection.user() == null ? "" : connection.user();
    String password = connection.password() == null ? "" : connection.password();
    String inUrl = nodes.userInfo().value();
    if (apiKey != null && !apiKey.value().isEmpty()) {
      if (!(user + password + inUrl).isEmpty()) {
        throw new SettingException(
            API_KEY, "is set beside a user or password; keep only one login");
      }
      return new Login(new Password("ApiKey " + encodedKey(apiKey.value())), API_KEY, API_KEY);
    }
    if (!user.isEmpty()) {
      if (!inUrl.isEmpty()) {
        throw new SettingException(USER, "is set, and " + URL + " names a user too; keep only one");
      }
      return new Login(basic(user + ":" + password), PASSWORD, USER);
    }
    if (inUrl.contains(":")) {
      if (!password.isEmpty()) {
        throw new SettingException(PASSWORD, "is set, and " + URL + " has one too; keep only one");
      }
      return new Login(basic(inUrl), URL, URL);
    }
    if (!inUrl.isEmpty()) {
      return new Login(basic(inUrl + ":" + password), PASSWORD, URL);
    }
    if (!password.isEmpty()) {
      throw new SettingException(USER, "is missing; set it to the user whose password is given");
    }
    return null;
  }

  private static String encodedKey(String setting) {
    String key = setting.replaceFirst("(?i)^ApiKey\\s+", "");
    String encoded = key.contains(":") ? base64(key) : key;
    if (!encoded.matches("[\\w+/=-]+")) {
      throw new SettingException(API_KEY, "must be the key's encoded form, or id:key");
    }
    return encoded;
  }

  private static Password basic(String userAndPassword) {
    return new Password("Basic " + base64(userAndPassword));
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
