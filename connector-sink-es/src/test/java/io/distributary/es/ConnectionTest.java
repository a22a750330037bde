package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Ports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.logging.LogFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings and headers, against a stand-in for the cluster. */
class ConnectionTest {
  private static final String NO_STATE =
      "{\"docs\":[{\"found\":false}],\"has_all_requested\":true}";

  @AutoClose private final Relay server = new Relay();

  /** The errors by setting. The others are written "name=value;name=value". */
  static Map<String, String> validate(String url, String others) {
    Map<String, String> settings = new HashMap<>(Map.of("connection.url", url));
    if (others != null) {
      for (String setting : others.split(";", -1)) {
        String[] parts = setting.split("=", 2);
        settings.put("connection." + parts[0], parts[1]);
      }
    }
    return errorsOf(settings);
  }

  static Map<String, String> errorsOf(Map<String, String> settings) {
    Map<String, String> errors = new HashMap<>();
    new ElasticsearchSinkConnector()
        .validate(settings)
        .configValues()
        .forEach(
            value -> {
              assertThat(value.toString()).doesNotContain("s3cret");
              value.errorMessages().forEach(error -> errors.put(value.name(), error));
            });
    return errors;
  }

  private String address() {
    return server.url().substring("http://".length());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "http://HOST | api.key=aWQ6a2V5 | ApiKey aWQ6a2V5",
        "http://HOST/ | api.key=id:key | ApiKey aWQ6a2V5",
        "HTTP://HOST, http://HOST, | api.key=ApiKey aWQ6a2V5 | ApiKey aWQ6a2V5",
        "http://HOST | user=u;password=ü | Basic dTrDvA==",
        "http://u:a%40+,b@c@HOST | | Basic dTphQCssYkBj",
        "http://u@HOST | password=p | Basic dTpw",
        "http://HOST | user= |"
      })
  void sendsTheLogin(String url, String others, String header) {
    List<Relay.Request> seen = answerAsAnEmptyCluster();
    assertThat(validate(url.replace("HOST", address()), others)).isEmpty();
    assertThat(seen).map(Relay.Request::authorization).containsOnly(header);
  }

  @Test
  void theClientCannotLogWhatItSends() {
    assertThat(LogFactory.getLog("org.apache.http.wire").isFatalEnabled()).isFalse();
  }

  @Test
  void keepsAProxysPath() {
    List<Relay.Request> seen = answerAsAnEmptyCluster();
    assertThat(validate(server.url() + "/search/", null)).isEmpty();
    assertThat(seen.get(0).path()).isEqualTo("/search/distributary-state/_mget");
  }

  private List<Relay.Request> answerAsAnEmptyCluster() {
    List<Relay.Request> seen = new CopyOnWriteArrayList<>();
    server.follow(
        request -> {
          seen.add(request);
          return new Relay.Answer(200, NO_STATE);
        });
    return seen;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "HOST | | url | http://host:9200",
        "u:s3cret@HOST | | url | http://host:9200",
        "http://u:s3cret | | url | http://host:9200",
        "http://u:s3cret%@HOST | | url | %25",
        "http://HOST,HOST | | url | commas",
        "http://HOST,https://HOST | | url | same scheme",
        "http://u:s3cret@HOST | user=v | user | keep only one",
        "http://HOST | password=s3cret | user | missing",
        "http://HOST | api.key=s3cret;user=u | api.key | only one",
        "http://HOST | api.key=s3cret! | api.key | encoded",
        "http://HOST | ssl.ca=ca.pem | url | https://",
        "https://HOST | ssl.ca=missing.pem | ssl.ca | file",
        "http://HOST | api.key=s3cret | api.key | refused the login",
        "http://u:s3cret@HOST | | url | refused the login"
      })
  void putsEachErrorOnItsSetting(String url, String others, String setting, String words) {
    server.follow(request -> new Relay.Answer(401, "s3cret"));
    assertThat(validate(url.replace("HOST", address()), others))
        .containsOnlyKeys("connection." + setting)
        .allSatisfy((name, error) -> assertThat(error).contains(words));
  }

  @Test
  void namesAClosedPortASilentServerAndAForeignOne() {
    assertThat(validate("http://u:s3cret@127.0.0.1:" + Ports.free(), null).get("connection.url"))
        .contains("does not answer");
    server.follow(request -> new Relay.Answer(200, "<html>"));
    assertThat(validate(server.url(), null).get("connection.url")).contains("check the port");
    server.follow(
        request -> {
          new CountDownLatch(1).await();
          return null;
        });
    assertThat(validate(server.url(), "timeout.ms=200").get("connection.url")).contains("Timeout");
  }
}
