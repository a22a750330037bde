package io.distributary.es;

import static io.distributary.es.ConnectionTest.validate;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.es.client.ClusterSettings;
import io.distributary.es.client.Rest;
import io.distributary.protocol.Action;
import io.distributary.protocol.Messages;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.CertificateAuthority;
import io.distributary.sandbox.ElasticsearchServer;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.SearchFlavor;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.testing.DatasetFeed;
import io.distributary.sink.testing.SinkDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two nodes with TLS from a private authority, and a user with the manual's least privileges. */
class SecureClusterTest extends SinkFixture {
  private static final CertificateAuthority CA = new CertificateAuthority();
  private static final ElasticsearchServer MAIN =
      new ElasticsearchServer(SearchFlavor.ELASTICSEARCH_8);
  private static final ElasticsearchServer SECOND =
      new ElasticsearchServer(SearchFlavor.ELASTICSEARCH_8);
  private static final String TRUST = "ssl.ca=" + CA.certificate();
  private static final String ALIAS_ONLY =
      json("{'indices':[{'names':['goods','distributary-state'],'privileges':['read','write','manage']}]}")
          .toString();
  private static final String LOGIN = "user=distributary;password=s3cret";

  @BeforeAll
  static void startCluster() {
    CertificateAuthority.Identity identity = CA.issue("node", "IP:127.0.0.1");
    String manual = read(Path.of("../docs/sink-elasticsearch.md"));
    String role =
        manual.replaceFirst("(?s).*## Least privileges.*?```json(.*?)```.*", "$1").strip();
    for (ElasticsearchServer node : List.of(MAIN, SECOND)) {
      node.setting("discovery.type", "multi-node")
          .setting("discovery.seed_hosts", List.of(MAIN.transportAddress()))
          .setting("xpack.security.enabled", true)
          .setting("xpack.security.http.ssl.enabled", true)
          .setting("xpack.security.http.ssl.certificate", "node.pem")
          .setting("xpack.security.http.ssl.key", "node.key")
          .file("node.pem", read(identity.certificate()))
          .file("node.key", read(identity.key()))
          .file("roles.yml", "sink: " + role + "\nnarrow: " + ALIAS_ONLY + "\n")
          // The file realm takes a password that is not hashed.
          .file("users", "distributary:s3cret\nnobody:s3cret\nnarrow:s3cret\nadmin:s3cret\n")
          .file("users_roles", "sink:distributary\nnarrow:narrow\nsuperuser:admin\n");
    }
    MAIN.setting("cluster.initial_master_nodes", List.of(MAIN.nodeName())).launch();
    SECOND.setting("node.roles", List.of()).launch();
    MAIN.awaitReady();
    SECOND.awaitReady();
    for (ElasticsearchServer node : List.of(MAIN, SECOND)) {
      Await.untilAsserted(() -> assertThat(validate(node.url(), TRUST + ";" + LOGIN)).isEmpty());
    }
  }

  @AfterAll
  static void stopCluster() {
    Stream.of(MAIN, SECOND).forEach(ElasticsearchServer::close);
  }

  private static String read(Path file) {
    return Io.get(() -> Files.readString(file));
  }

  private SinkDriver secureSink() {
    return sink(
        Map.of(
            "connection.url",
            SECOND.url() + ", " + MAIN.url(),
            "connection.user",
            "distributary",
            "connection.password",
            "s3cret",
            "connection.ssl.ca",
            read(CA.certificate()).replace("\n", "")));
  }

  @Test
  void buildsRepairsAndVerifiesWhileANodeIsLost() {
    DatasetFeed feed = new DatasetFeed(topic, "orders");
    feed.table().putAll(Map.of(1, "a", 2, "b", 3, "c"));
    feed.snapshot().change(1, null);
    SinkDriver sink = secureSink().set("snapshot.mode", "verify").start().catchUp();

    SECOND.kill();
    feed.table().remove(2);
    feed.change(4, "d").newGeneration().snapshot().snapshot();
    assertThat(sink.catchUp().state(0).drift()).isZero();
    feed.table().put(5, "never sent");
    feed.snapshot();
    assertThat(sink.catchUp().state(0).drift()).isEqualTo(1);
  }

  private static Rest administrator() {
    Map<String, String> settings =
        Map.of(
            "connection.url",
            MAIN.url(),
            "connection.user",
            "admin",
            "connection.password",
            "s3cret",
            "connection.ssl.ca",
            CA.certificate().toString());
    return new Rest(ClusterSettings.from(new SinkConfig(new ElasticsearchStoreType(), settings)));
  }

  /** Through the node that has the shard: another one would refuse the refresh. */
  @Test
  void aRoleOnAnAliasAloneMapsWritesAndKeepsAFieldThatItCannotRebuild() {
    try (Rest admin = administrator()) {
      admin.call("PUT", "/stock-v1", json("{'aliases':{'goods':{}}}"));
      List<String> key = List.of("id");
      sendSnapshot(
          key, List.of("id int", "code int", "doc json"), "{'id':1,'code':7,'doc':{'n':1}}");
      SinkDriver sink =
          secureSink()
              .set("connection.user", "narrow")
              .set("connection.url", MAIN.url())
              .set("target.format", "goods");
      AtomicInteger checks = sink.countCalls("needsRebuild");
      sink.start().catchUp();
      sendSnapshot(
          key, List.of("id int", "code text", "doc json"), "{'id':2,'code':'x','doc':{'n':7}}");
      sink.catchUp();
      checks.set(0);
      Await.until("the next check", () -> checks.get() > 0);
      sendChange(key, Action.PUT, "{'id':3,'code':'x','doc':{'n':70}}");
      sink.catchUp();
      admin.call("POST", "/stock-v1/_refresh");

      JsonNode search =
          json(
              "{'query':{'bool':{'must':[{'match':{'code.as_text':'x'}},{'range':{'doc.n':{'lt':9}}}]}}}");
      assertThat(
              admin
                  .call("POST", "/stock-v1/_search", search)
                  .json()
                  .at("/hits/hits")
                  .findValuesAsText("_id"))
          .containsExactly("2");
    }
  }

  @Test
  @Tag("long")
  void theManualsRoleCanRebuild() {
    try (Rest admin = administrator()) {
      new DatasetFeed(topic, name).change(1, "a").snapshot();
      SinkDriver sink = secureSink().set("target.format", "orders-copy").start().catchUp();
      sink.set("es.index.body", body("{'a':{'type':'keyword'}}")).start();

      Await.untilAsserted(
          () ->
              assertThat(admin.call("GET", "/orders-copy/_mapping").json().findPath("a"))
                  .isEqualTo(json("{'type':'keyword'}")));
    }
  }

  @Test
  void anIndexOutsideTheRoleStopsEvenATolerantTask() {
    topic.send(Messages.index("other").put("1", Map.of("a", 1)));
    SinkDriver sink = secureSink().set("errors.tolerance", "all").start();
    assertThat(sink.awaitFailure()).hasMessageContainingAll("connection.user", "other", "Grant");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void validationPutsEachErrorOnItsSetting() {
    String url = MAIN.url();
    assertThat(validate(url, LOGIN)).containsOnlyKeys("connection.ssl.ca");
    assertThat(validate(url, LOGIN + ";ssl.ca=" + new CertificateAuthority().certificate()))
        .containsOnlyKeys("connection.ssl.ca");
    assertThat(validate(url, TRUST)).containsOnlyKeys("connection.user");
    assertThat(validate(url, TRUST + ";" + LOGIN + "!")).containsOnlyKeys("connection.password");
    assertThat(validate(url, TRUST + ";user=nobody;password=s3cret").get("connection.user"))
        .contains("Grant", "distributary-state");
    assertThat(validate(url.replace("127.0.0.1", "localhost"), TRUST).get("connection.url"))
        .contains("another host name");
    assertThat(validate(url.replace("https", "http"), LOGIN).get("connection.url"))
        .contains("http or https");
  }
}
