package io.distributary.redis.config;

import io.distributary.base.Choices;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.TrustSetting;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.config.SinkConfig;
import java.time.Duration;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * The Redis sink's own settings.
 *
 * @param tls null for plain connections
 */
public record RedisSettings(
    RedisUrl url,
    Login login,
    Login sentinelLogin,
    @Nullable SSLContext tls,
    Duration timeout,
    PerTable<RowSettings> tables,
    boolean readsPlainRows) {
  public static final String SENTINEL_USER = "redis.sentinel.user";
  static final String SENTINEL_PASSWORD = "redis.sentinel.password";

  /** Credentials, and the setting to blame if Redis refuses them. */
  public record Login(@Nullable String user, @Nullable String password, String setting) {
    @Override
    public String toString() {
      return "Login[hidden]";
    }
  }

  public static ConfigDef define() {
    ConfigDef connection =
        ConnectionSettings.define(
            "Where Redis is: "
                + RedisUrl.SHAPES
                + ". The database, 0 if left out, gets the sink's state and the rows of"
                + " tables and indices.");
    return RowSettings.define(ClientCertificate.define(TrustSetting.define(connection)))
        .define(
            SENTINEL_USER,
            ConfigDef.Type.STRING,
            null,
            Importance.LOW,
            "The user to log in to the Sentinels as.")
        .define(
            SENTINEL_PASSWORD,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.LOW,
            "The Sentinels' password, if they ask for one.");
  }

  public static RedisSettings from(AbstractConfig config) {
    ConnectionSettings connection = ConnectionSettings.from(config);
    RedisUrl url = RedisUrl.parse(connection.url());
    KeyManager[] keys = ClientCertificate.keyManagers(config);
    if (!url.tls() && (TrustSetting.isGiven(config) || keys.length > 0)) {
      throw new SettingException(
          ConnectionSettings.URL, "must start with rediss, since certificates are set");
    }
    boolean inUrl = url.password() != null && given(connection.password()) == null;
    Password sentinelPassword = config.getPassword(SENTINEL_PASSWORD);
    return new RedisSettings(
        url,
        new Login(
            given(connection.user()) == null ? url.user() : connection.user(),
            inUrl ? url.password() : given(connection.password()),
            inUrl ? ConnectionSettings.URL : ConnectionSettings.PASSWORD),
        new Login(
            given(config.getString(SENTINEL_USER)),
            sentinelPassword == null ? null : given(sentinelPassword.value()),
            SENTINEL_PASSWORD),
        url.tls() ? TrustSetting.sslContext(config, keys) : null,
        connection.timeout(),
        RowSettings.from(config),
        Choices.read(config, SinkConfig.INPUT_FORMAT, SinkConfig.Format.class)
            == SinkConfig.Format.ROWS);
  }

  /** Whether some table's rows are members of a set or sorted set. */
  public boolean writesMembers() {
    return tables.all().stream().anyMatch(table -> table.format().hasMembers());
  }

  private static @Nullable String given(@Nullable String value) {
    return value == null || value.isEmpty() ? null : value;
  }
}
