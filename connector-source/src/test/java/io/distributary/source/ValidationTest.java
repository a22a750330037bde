package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.MySqlPool;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.CertificateAuthority;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Ports;
import io.distributary.source.catalog.DatasetFinder;
import io.distributary.source.config.SourceConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each likely mistake is refused on the setting that causes it, with what to change. */
class ValidationTest {
  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          value.converter          | org.apache.kafka.connect.json.JsonConverter | value.converter | ByteArrayConverter
          transforms               | route       | transforms          | cannot be transformed
          errors.tolerance         | ALL         | errors.tolerance    | none
          connection.password      | hunter2     | connection.password | login failed
          connection.url           | db:3306     | connection.url      | jdbc:mysql://
          tables.include           | typo        | tables.include      | typo is missing
          tables.include           | t.*         | tables.include      | matches no table
          tables.include           | mysql.user  | tables.include      | cannot be published
          tables.include           | ' '         | tables.include      | name the tables
          tables.exclude           | typo        | tables.exclude      | matches no table
          columns.exclude          | pasword     | columns.exclude     | matches no column
          columns.exclude          | id          | columns.exclude     | matches the key [id]
          capture                  | table       | capture             | distributary triggers
          topic.replication.factor | 3           | topic.replication.factor | replication factor
          topic.config.cleanup.policy | compact  | topic.config.cleanup.policy | compaction
          kafka.security.protocol  | TLS         | kafka.bootstrap.servers | security.protocol
          """)
  void aWrongSettingIsNamed(String setting, String value, String blamed, String advice) {
    f.sql("CREATE TABLE t (id INT PRIMARY KEY)");
    Map<String, String> errors = f.with(setting, value).validate();
    assertThat(errors).containsOnlyKeys(blamed);
    assertThat(errors.get(blamed)).containsIgnoringCase(advice).doesNotContain("hunter2");
  }

  @Test
  void serversThatDoNotAnswerAreNamed() {
    f.table(0);
    f.with("connection.timeout.ms", 1_000)
        .with("kafka.bootstrap.servers", "127.0.0.1:" + Ports.free());
    assertThat(f.validate().get("kafka.bootstrap.servers")).contains("brokers are up");
    f.with("connection.url", "jdbc:mysql://127.0.0.1:" + Ports.free() + "/shop");
    assertThat(f.validate().get("connection.url")).contains("host and port");
  }

  @Test
  void aCompactedSharedOrRepartitionedTopicIsRefused() throws Exception {
    f.table(0);
    f.startAndReplicate();
    assertThat(f.with("topic.partitions", 2).validate().get("topic.partitions"))
        .contains("keeps its 1 partitions");
    try (Fixture other = new Fixture()) {
      other.table(0);
      Fixture.KAFKA
          .createTopics(
              List.of(
                  new NewTopic(other.name + ".t", 1, (short) 1)
                      .configs(Map.of("cleanup.policy", "compact"))))
          .all()
          .get();
      Await.untilAsserted(
          () -> assertThat(other.validate().get("topic.prefix")).contains("is compacted"));
      assertThat(other.with("topic.prefix", f.name).validate().get("topic.prefix"))
          .contains("connector " + f.name);
    }
  }

  @Test
  void aServerWithoutABinlogIsRefusedButServesTheChangeTable() {
    try (MySqlServer server = new MySqlServer("--skip-log-bin").start();
        Fixture own = new Fixture(server)) {
      own.table(1);
      assertThat(own.validate().get("capture")).contains("binlog is off", "capture=table");
      own.installTriggers();
      ModelReplica replica = own.startAndReplicate();
      own.sql("UPDATE t SET v='b'");
      own.awaitEqual(replica);
    }
  }

  @Test
  void aReadOnlyServerIsRefused() {
    f.table(0);
    f.sql(
        "CREATE USER " + f.name + " IDENTIFIED BY 'pw'",
        "GRANT SELECT ON *.* TO " + f.name,
        "SET GLOBAL read_only=ON");
    try {
      assertThat(
              f.with("connection.user", f.name)
                  .with("connection.password", "pw")
                  .validate()
                  .get("metadata.connection.url"))
          .contains("source server is read-only");
    } finally {
      f.sql("SET GLOBAL read_only=OFF");
    }
  }

  @Test
  void aBinlogInAnotherFormatIsRefused() {
    f.table(0);
    f.sql("SET GLOBAL binlog_format=MIXED");
    try {
      assertThat(f.validate().get("capture")).contains("MIXED", "ROW");
    } finally {
      f.sql("SET GLOBAL binlog_format=ROW");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binlog | REPLICATION SLAVE ON *.*; REPLICATION CLIENT ON *.*
          table  | PROCESS ON *.*; TRIGGER ON DB.*
          """)
  void theDocumentedPrivilegesAreEnoughAndEachIsAskedFor(String capture, String own) {
    f.table(2);
    if (capture.equals("table")) {
      f.installTriggers();
    }
    List<String> grants = new ArrayList<>(List.of(own.replace("DB", f.name).split(";", -1)));
    grants.add("CREATE, SELECT, INSERT, UPDATE, DELETE ON distributary.*");
    f.sql(
        "CREATE USER " + f.name + " IDENTIFIED BY 'pw'",
        "GRANT SELECT ON " + f.name + ".* TO " + f.name);
    grants.forEach(grant -> f.sql("GRANT " + grant + " TO " + f.name));
    f.with("connection.user", f.name).with("connection.password", "pw");
    for (String grant : grants) {
      f.sql("REVOKE " + grant + " FROM " + f.name);
      assertThat(f.validate().values())
          .as(grant)
          .singleElement()
          .asString()
          .containsAnyOf(grant.strip().split(" ON ", -1)[0], "BINLOG MONITOR");
      f.sql("GRANT " + grant + " TO " + f.name);
    }
    assertThat(f.validate()).isEmpty();
    ModelReplica replica = f.startAndReplicate();
    f.sql("DELETE FROM t WHERE id=1");
    f.awaitEqual(replica);
  }

  @Test
  void tablesAreFoundAsUsersNameThem() {
    String other = f.name + "_b";
    f.sql("CREATE DATABASE " + other);
    Stream.of("Orders", "`注文 1`", "tmp_1", "_Orders_gho", "_distributary_x", other + ".users")
        .forEach(table -> f.sql("CREATE TABLE " + table + " (id INT PRIMARY KEY)"));
    f.with("tables.include", " orders , *, " + other + ".*,").with("tables.exclude", "TMP_*");
    assertThat(f.validate()).isEmpty();
    SourceConfig config = new SourceConfig(f.config);
    try (MySqlPool pool = config.pool(1)) {
      assertThat(
              DatasetFinder.list(config, pool).stream()
                  .map(dataset -> config.topicOf(dataset.name())))
          .containsExactly(
              f.name + ".Orders", f.name + "._u6ce8_u6587_u00201", f.name + "." + other + ".users");
    }
  }

  @Test
  void theBinlogUsesTheUrlsTls() {
    CertificateAuthority authority = new CertificateAuthority();
    var issued = authority.issue("localhost");
    try (MySqlServer server =
            new MySqlServer(
                    "--ssl-ca=" + authority.certificate(),
                    "--ssl-cert=" + issued.certificate(),
                    "--ssl-key=" + issued.key(),
                    "--require-secure-transport=ON")
                .start();
        Fixture own = new Fixture(server)) {
      own.table(1);
      own.with("connection.url", server.url(own.name) + "?sslMode=VERIFY_CA");
      assertThat(own.validate().get("connection.url")).contains("TLS failed");
      own.with(
          "connection.url",
          own.config.get("connection.url")
              + "&trustCertificateKeyStoreUrl="
              + authority.trustStore().toUri()
              + "&trustCertificateKeyStorePassword="
              + CertificateAuthority.STORE_PASSWORD);
      ModelReplica replica = own.startAndReplicate();
      own.sql("UPDATE t SET v='b'");
      own.awaitEqual(replica);
    }
  }
}
