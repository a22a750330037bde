package io.distributary.es.client;

import static io.distributary.base.ConnectionSettings.PASSWORD;
import static io.distributary.base.ConnectionSettings.URL;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.SettingException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.http.HttpHost;
import org.apache.kafka.common.config.types.Password;

/**
 * The nodes that {@code connection.url} names. No message quotes the URL: it may hold a password.
 *
 * @param pathPrefix for a cluster behind a proxy; else empty
 * @param userInfo the URL's {@code user:password}, decoded; else empty
 */
public record Nodes(List<HttpHost> hosts, String pathPrefix, Password userInfo) {
  private static final Pattern BETWEEN_URLS = Pattern.compile("(?i)[,\\s]+(?=https?://|$)");

  // java.net.URI refuses host names with underscores, which containers often have.
  private static final Pattern NODE =
      Pattern.compile(
          "(?i)(?<scheme>https?)://(?:(?<user>.*)@)?(?<host>[\\w.-]+|\\[[0-9a-f:.]+])"
              + "(?::(?<port>\\d{1,5}))?(?<path>(?:/[\\w.~-]+)*)/*");
  private static final int LAST_PORT = 65_535;

  static Nodes parse(String urls) {
    List<Nodes> each = BETWEEN_URLS.splitAsStream(urls).map(Nodes::parseOne).toList();
    if (each.isEmpty()) {
      throw malformed();
    }
    Nodes first = each.get(0);
    List<HttpHost> hosts = new ArrayList<>();
    for (Nodes node : each) {
      if (node.useTls() != first.useTls()
          || !node.pathPrefix.equals(first.pathPrefix)
          || !(node.userInfo.value().isEmpty() || node.userInfo.equals(first.userInfo))) {
        throw new SettingException(URL, "its nodes must all have the same scheme, user and path");
      }
      hosts.addAll(node.hosts);
    }
    return new Nodes(List.copyOf(hosts), first.pathPrefix, first.userInfo);
  }

  boolean useTls() {
    return hosts.get(0).getSchemeName().equals("https");
  }

  private static Nodes parseOne(String url) {
    Matcher node = NODE.matcher(url);
    if (!node.matches()) {
      throw malformed();
    }
    int port = node.group("port") == null ? -1 : Integer.parseInt(node.group("port"));
    if (port > LAST_PORT) {
      throw malformed();
    }
    HttpHost host =
        new HttpHost(node.group("host"), port, node.group("scheme").toLowerCase(Locale.ROOT));
    return new Nodes(
        List.of(host), node.group("path"), decode(Objects.toString(node.group("user"), "")));
  }

  private static Password decode(String userInfo) {
    try {
      return new Password(URLDecoder.decode(userInfo.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw new SettingException(URL, "has a stray %; write it %25, or use " + PASSWORD);
    }
  }

  private static SettingException malformed() {
    return new SettingException(
        URL, "must be http://host:9200 or https://host:9200, or several with commas between them");
  }
}
