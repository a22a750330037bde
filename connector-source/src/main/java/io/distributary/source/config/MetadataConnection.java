package io.distributary.source.config;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.jdbc.MySqlUrl;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The settings {@code metadata.connection.*}: where the database {@code distributary} lives. */
public final class MetadataConnection {
  private static final String PREFIX = "metadata.";

  public static final String URL = PREFIX + ConnectionSettings.URL;
  public static final String USER = PREFIX + ConnectionSettings.USER;
  public static final String PASSWORD = PREFIX + ConnectionSettings.PASSWORD;

  private MetadataConnection() {}

  static ConfigDef addTo(ConfigDef definition) {
    return definition
        .define(
            URL,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.MEDIUM,
            "The server that holds the database distributary, such as jdbc:mysql://primary:3306;"
                + " by default the source server. With it, the source server may be a read-only"
                + " replica. A database in this URL is ignored.")
        .define(
            USER,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "The user on that server. It is required for another host or port than"
                + " connection.url's, since the source's login is sent nowhere else.")
        .define(
            PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.MEDIUM, "That user's password.");
  }

  /** Empty if the metadata is reached as the datasets are. */
  public static Optional<ConnectionSettings> of(SourceConfig config) {
    String url = text(config.getPassword(URL));
    String user = unlessEmpty(config.getString(USER));
    String password = text(config.getPassword(PASSWORD));
    if (url == null && user == null && password == null) {
      return Optional.empty();
    }
    if (config.capture() == SourceConfig.CaptureMode.TABLE) {
      throw new SettingException(
          url != null ? URL : user != null ? USER : PASSWORD,
          "capture=table deletes from the change table in one statement with the metadata, so both"
              + " must be on the source server; remove metadata.connection.*, or use capture=binlog");
    }
    ConnectionSettings source = config.connection();
    MySqlUrl sourceUrl = MySqlUrl.parse(source);
    if (url == null) {
      if (user == null) {
        throw userNeeded();
      }
      // With an empty password, one in the source's URL does not apply to this user.
      return Optional.of(
          login(source.url(), user, Objects.requireNonNullElse(password, ""), source));
    }
    ConnectionSettings own = login(url, user, password, source);
    MySqlUrl ownUrl = MySqlUrl.parse(own);
    if (!ownUrl.user().isEmpty()) {
      return Optional.of(own);
    }
    if (password != null || !ownUrl.address().equalsIgnoreCase(sourceUrl.address())) {
      throw userNeeded();
    }
    return Optional.of(login(url, sourceUrl.user(), sourceUrl.password(), source));
  }

  private static ConnectionSettings login(
      String url, @Nullable String user, @Nullable String password, ConnectionSettings source) {
    return new ConnectionSettings(url, user, password, source.timeout(), PREFIX);
  }

  private static SettingException userNeeded() {
    return new SettingException(
        USER,
        "set it, with "
            + PASSWORD
            + ". The source's own login is used only whole, and only for the host and port of connection.url");
  }

  private static @Nullable String text(@Nullable Password secret) {
    return secret == null ? null : unlessEmpty(secret.value());
  }

  private static @Nullable String unlessEmpty(@Nullable String value) {
    return value == null || value.isEmpty() ? null : value;
  }
}
