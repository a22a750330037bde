package io.distributary.jdbc;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.ConnectionUrlParser;
import com.mysql.cj.conf.HostInfo;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** A checked {@code connection.url} with the credentials that apply. It is never quoted. */
public final class MySqlUrl {
  private static final String FORM = "write it as jdbc:mysql://host:3306/database";

  /** Options that let a server read the worker's files, run code, log rows or retry unseen. */
  private static final Set<String> REFUSED_OPTIONS =
      Set.of(
          "allowloadlocalinfile",
          "allowloadlocalinfileinpath",
          "allowurlinlocalinfile",
          "autodeserialize",
          "autogeneratetestcasescript",
          "connectionlifecycleinterceptors",
          "dumpqueriesonexception",
          "enablepacketdebug",
          "exceptioninterceptors",
          "includeinnodbstatusindeadlockexceptions",
          "logslowqueries",
          "profilesql",
          "propertiestransform",
          "queryinterceptors",
          "statementinterceptors",
          "traceprotocol",
          "useconfigs",
          "useusageadvisor");

  private final HostInfo server;
  private final ConnectionSettings settings;

  private MySqlUrl(HostInfo server, ConnectionSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  public static MySqlUrl parse(ConnectionSettings settings) {
    String url =
        settings.url().strip().replaceFirst("(?i)^jdbc:(mysql|mariadb)://", "jdbc:mysql://");
    if (!url.startsWith("jdbc:mysql://")) {
      throw refusal(settings, "is not a MySQL URL; " + FORM);
    }
    try {
      // The options are checked first, because building the URL already acts on some.
      refuseUnsafe(settings, ConnectionUrlParser.parseConnectionString(url).getProperties());
      ConnectionUrl parsed = ConnectionUrl.getConnectionUrlInstance(url, new Properties());
      if (parsed.hostsCount() != 1) {
        throw refusal(
            settings, "names several hosts; name one server, or a proxy in front of them");
      }
      HostInfo server = parsed.getMainHost();
      refuseUnsafe(settings, server.getHostProperties());
      // A password with a reserved character in it ends up in these parts, which errors quote.
      if (!server.getHost().matches("[\\w.:%\\[\\]-]+") || server.getDatabase().contains("@")) {
        throw malformed(settings);
      }
      return new MySqlUrl(server, settings);
    } catch (SettingException e) {
      throw e;
    } catch (RuntimeException quotesTheUrl) {
      throw malformed(settings);
    }
  }

  public String host() {
    return server.getHost();
  }

  public int port() {
    return server.getPort();
  }

  /** {@code host:port}. */
  public String address() {
    return host() + ":" + port();
  }

  public Optional<String> database() {
    return Optional.of(server.getDatabase()).filter(name -> !name.isEmpty());
  }

  public String user() {
    return Objects.requireNonNullElse(
        settings.user(), Objects.requireNonNullElse(server.getUser(), ""));
  }

  public String password() {
    return Objects.requireNonNullElse(
        settings.password(), Objects.requireNonNullElse(server.getPassword(), ""));
  }

  /** The driver's options that the URL gives, such as {@code sslMode}. */
  public Map<String, String> options() {
    return new HashMap<>(server.getHostProperties());
  }

  private static void refuseUnsafe(ConnectionSettings settings, Map<String, String> options) {
    options.forEach(
        (name, value) -> {
          if (REFUSED_OPTIONS.contains(name.toLowerCase(Locale.ROOT))
              && !"false".equalsIgnoreCase(value)) {
            throw refusal(
                settings, "has the option " + name + ", which is unsafe in a worker; remove it");
          }
        });
  }

  private static SettingException malformed(ConnectionSettings settings) {
    return refusal(
        settings,
        "is malformed; " + FORM + ", and put the password in " + ConnectionSettings.PASSWORD);
  }

  private static SettingException refusal(ConnectionSettings settings, String message) {
    return new SettingException(
        settings.withOwnNames(ConnectionSettings.URL), settings.withOwnNames(message));
  }
}
