package io.distributary.mysql;

import static io.distributary.mysql.SharedMySqlServer.MYSQL;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.CertificateAuthority;
import io.distributary.sandbox.CertificateAuthority.Identity;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Ports;
import io.distributary.sink.testing.DatasetFeed;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AccessTest {
  private static final String URL = "connection.url";
  private static final String PASSWORD = "pa55-s3cret";

  @AutoClose final ReplicaDatabase replica = new ReplicaDatabase();

  private Map<String, String> settings(String url) {
    return new HashMap<>(
        Map.of(URL, url, "connection.user", replica.db, "connection.password", PASSWORD));
  }

  /** The errors by setting. */
  private static Map<String, String> validate(Map<String, String> settings) {
    Map<String, String> errors =
        new MySqlSinkConnector()
            .validate(settings).configValues().stream()
                .filter(value -> !value.errorMessages().isEmpty())
                .collect(toMap(ConfigValue::name, value -> value.errorMessages().toString()));
    assertThat(errors.toString()).doesNotContain("s3cret");
    return errors;
  }

  private void copyADataset(MySqlServer server, Map<String, String> settings) {
    Topic topic = new Topic(replica.db, 1);
    DatasetFeed feed = new DatasetFeed(topic, "t").change(1, "a").change(2, "b").snapshot();
    feed.table().remove(1);
    feed.newGeneration().snapshot().change(2, "c");
    try (SinkDriver sink = new SinkDriver(new MySqlSinkConnector(), settings, topic)) {
      sink.start().catchUp();
    }
    assertThat(server.query("SELECT id, a FROM " + replica.db + ".t"))
        .containsExactly(List.of("2", "c"));
  }

  @Test
  void validationNamesEachMissingPrivilegeAndChangesNothing() {
    Map<String, String> settings = settings(MYSQL.url(replica.db));
    MYSQL.execute("CREATE USER " + replica.db + " IDENTIFIED BY '" + PASSWORD + "'");
    List<String> needed = List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE");
    String on = " ON " + replica.db + ".* ";
    MYSQL.execute("GRANT " + String.join(",", needed) + on + "TO " + replica.db);
    for (String privilege : needed) {
      MYSQL.execute("REVOKE " + privilege + on + "FROM " + replica.db);
      assertThat(validate(settings).get("connection.user")).as(privilege).contains(privilege);
      MYSQL.execute("GRANT " + privilege + on + "TO " + replica.db);
    }
    assertThat(validate(settings)).isEmpty();
    assertThat(MYSQL.query("SHOW TABLES FROM " + replica.db)).isEmpty();
    copyADataset(MYSQL, settings);

    MYSQL.execute("REVOKE CREATE" + on + "FROM " + replica.db);
    assertThat(validate(settings)).isEmpty();
  }

  @Test
  void validationPutsEachErrorOnItsSetting() {
    Map<String, String> settings = replica.settings();
    settings.put("connection.timeout.ms", "500");
    for (String url :
        List.of(
            MYSQL.url("mysql"),
            MYSQL.url("missing"),
            "jdbc:mysql://127.0.0.1:" + Ports.free() + "/x?password=" + PASSWORD,
            "mysql://admin:" + PASSWORD + "@" + MYSQL.address())) {
      settings.put(URL, url);
      assertThat(validate(settings)).as(url).containsOnlyKeys(URL);
    }
    settings.remove("connection.timeout.ms");
    settings.put(URL, MYSQL.url(replica.db));
    settings.put("connection.password", PASSWORD);
    assertThat(validate(settings)).containsOnlyKeys("connection.password");
  }

  @Test
  void copiesOverTlsWithAPrivateAuthorityAndAClientCertificate() {
    CertificateAuthority authority = new CertificateAuthority();
    Identity identity = authority.issue("server");
    try (MySqlServer server =
        new MySqlServer(
                "--ssl-ca=" + authority.certificate(),
                "--ssl-cert=" + identity.certificate(),
                "--ssl-key=" + identity.key())
            .start()) {
      server.execute(
          "CREATE DATABASE " + replica.db,
          "CREATE USER " + replica.db + " IDENTIFIED BY '" + PASSWORD + "' REQUIRE X509",
          "GRANT ALL ON " + replica.db + ".* TO " + replica.db);
      String url =
          server.url(replica.db)
              + "?sslMode=VERIFY_IDENTITY"
              + keyStore("client", authority.issue("sink").keyStore());
      String trusting = url + keyStore("trust", authority.trustStore());
      assertThat(validate(settings(trusting))).isEmpty();
      copyADataset(server, settings(trusting));

      String distrusting = url + keyStore("trust", new CertificateAuthority().trustStore());
      assertThat(validate(settings(distrusting)).get(URL)).contains("TLS");
      assertThat(validate(settings(url + keyStore("trust", "/missing.p12"))).get(URL))
          .contains("trustCertificateKeyStoreUrl");
    }
  }

  private static String keyStore(String role, Object file) {
    return "&%1$sCertificateKeyStoreUrl=file:%2$s&%1$sCertificateKeyStorePassword=%3$s"
        .formatted(role, file, CertificateAuthority.STORE_PASSWORD);
  }
}
