package io.distributary.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.RedisServer;
import io.distributary.sandbox.TcpProxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the commands find connectors, and what they say when they cannot. */
class CommandLineTest {
  private static final String PASSWORD = "pa55-w0rd";
  private static final String PATIENT = "--timeout=60";

  @AutoClose
  private static final RedisServer REDIS = new RedisServer("--requirepass", PASSWORD).start();

  @AutoClose private final FakeConnect connect = new FakeConnect();
  @TempDir Path folder;

  @Test
  void readsPropertiesAndBothFormsOfJson() {
    Path properties =
        file(
            "name = a\nconnector.class = RedisSink \ntopics = t, u\nconnection.url = %s\nconnection.password = %s"
                .formatted(REDIS.url(), PASSWORD));
    Path wrapped = json(Map.of("name", "b", "config", sink()));
    Path bare = json(sink("name", "c"));
    CommandRun run = CommandRun.of("status", PATIENT, properties, wrapped, bare);
    assertThat(run.out().lines().map(line -> line.replaceAll(" +", " ")))
        .containsExactly(
            "REPLICA STORE TOPIC PHASE LAG DELAY PROGRESS NOTE",
            "a redis t new - - - No record has been applied yet",
            "a redis u new - - - No record has been applied yet",
            "b redis t new - - - No record has been applied yet",
            "c redis t new - - - No record has been applied yet",
            "",
            "COPY CONSISTENT AS OF NOTE",
            "a no - t: no record has been applied yet",
            "b no - t: no record has been applied yet",
            "c no - t: no record has been applied yet");
    assertThat(run.code()).isEqualTo(ExitCode.BEHIND);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          connector.class=RedisSink                | does not set name
          bootstrap.servers=kafka:9092             | goes after --worker-config
          {"connection.password": pa55-w0rd}       | is not valid JSON, at line 1
          """)
  void refusesAFileItCannotUse(String text, String message) {
    CommandRun run = CommandRun.of("status", file(text));
    assertThat(run.err()).contains(message).doesNotContain("pa55");
    assertThat(run.code()).isEqualTo(ExitCode.USAGE);
  }

  @Test
  void repeatsNoPasswordFromItsArguments() {
    String login = "me:" + PASSWORD + "@" + connect.address();
    assertThat(CommandRun.of("status", login).err())
        .contains("starting with http://")
        .doesNotContain(PASSWORD);
    assertThat(CommandRun.of("stats", "http://" + login).err())
        .contains("stats")
        .doesNotContain(PASSWORD);
    assertThat(CommandRun.of("status", "ftp://" + login).err())
        .contains("Write Connect's URL")
        .doesNotContain(PASSWORD);
  }

  @Test
  void logsInToConnect() {
    connect.requireLogin("me", "s3cr@t +");
    connect.add("cache", sink());
    CommandRun refused = CommandRun.of("status", PATIENT, "http://me:wr0ng@" + connect.address());
    assertThat(refused.all())
        .contains("refuses the login", "DISTRIBUTARY_CONNECT_LOGIN")
        .doesNotContain("wr0ng");
    assertThat(refused.code()).isEqualTo(ExitCode.FAILING);

    String url = "http://me:s3cr%40t%20+@" + connect.address() + "/";
    assertThat(CommandRun.of("status", PATIENT, url).out()).containsPattern("cache +redis +t +new");
    assertThat(CommandRun.of("uninstall", PATIENT, url).all())
        .contains("-u \"$DISTRIBUTARY_CONNECT_LOGIN\"")
        .doesNotContain("s3cr", PASSWORD);
  }

  @Test
  void fillsPlaceholdersFromConnectOnlyWithTheWorkersProviders() {
    String placeholder = "${file:" + file("redis=" + PASSWORD) + ":redis}";
    String provider = "org.apache.kafka.common.config.provider.FileConfigProvider";
    Map<String, String> config = sink("connection.password", placeholder);
    config.putAll(Map.of("config.providers", "file", "config.providers.file.class", provider));
    connect.add("cache", config);
    assertThat(CommandRun.of("status", PATIENT, connect.url()).out())
        .containsPattern("unknown .* connection.password: has a placeholder.*--worker-config");

    Path worker = file("config.providers=file\nconfig.providers.file.class=" + provider);
    assertThat(CommandRun.of("status", PATIENT, connect.url(), "--worker-config", worker).code())
        .isEqualTo(ExitCode.BEHIND);
    Path own = json(Map.of("name", "cache", "config", sink("connection.password", placeholder)));
    assertThat(CommandRun.of("status", PATIENT, connect.url(), own).code())
        .isEqualTo(ExitCode.BEHIND);
  }

  @Test
  void showsTheCauseOfAFailedTaskAsPlainText() {
    String trace =
        """
        org.apache.kafka.connect.errors.ConnectException: Exiting WorkerSinkTask due to unrecoverable exception.
        \tat org.apache.kafka.connect.runtime.WorkerSinkTask.deliverMessages(WorkerSinkTask.java:636)
        Caused by: java.lang.IllegalStateException: Refused %s at redis://u:other@host
        """
            .formatted(PASSWORD);
    connect.add("red\u001b[31m\nname", sink(), Map.of("state", "FAILED", "trace", trace));
    connect.add("foreign", Map.of("connector.class", "FileStreamSink"));
    CommandRun run = CommandRun.of("status", PATIENT, connect.url());
    assertThat(run.out())
        .containsPattern(
            "red \\[31m name +redis +t +failed .* Refused \\[hidden] at redis://\\[hidden]@host")
        .doesNotContain("foreign");
    assertThat(run.code()).isEqualTo(ExitCode.FAILING);
  }

  @Test
  void showsAStoreThatHangs() {
    try (TcpProxy proxy = new TcpProxy(REDIS.port())) {
      proxy.stall();
      Map<String, String> config = sink("connection.url", "redis://localhost:" + proxy.port());
      CommandRun run =
          CommandRun.of("status", "--timeout=1", json(Map.of("name", "cache", "config", config)));
      assertThat(run.out()).containsPattern("cache +redis +t +unreachable");
      assertThat(run.code()).isEqualTo(ExitCode.FAILING);
    }
  }

  @Test
  void showsAConnectThatIsDownOrHasNoneOfOurs() {
    assertThat(CommandRun.of("status", PATIENT, connect.url()).out()).contains("has no connector");
    connect.close();
    CommandRun run = CommandRun.of("status", PATIENT, "--json", connect.url());
    assertThat(Io.get(() -> Http.JSON.readTree(run.out())).at("/problems/0").asText())
        .contains(connect.url() + " is unreachable");
    assertThat(run.code()).isEqualTo(ExitCode.FAILING);
  }

  @Test
  void namesInAScriptStayText() {
    connect.add("a\nDROP DATABASE shop; $(reboot)", sink());
    CommandRun run = CommandRun.of("uninstall", PATIENT, connect.url());
    assertThat(run.out().lines()).allMatch(line -> line.isEmpty() || line.startsWith("-- "));
    assertThat(run.out())
        .contains("/connectors/a%0ADROP%20DATABASE%20shop%3B%20%24%28reboot%29/stop");
  }

  @Test
  void saysWhichConnectorsThereAre() {
    connect.add("cache", sink());
    assertThat(CommandRun.of("status", PATIENT, connect.url(), "--connector=Cache").err())
        .contains("no connector Cache among [cache]");
    assertThat(CommandRun.of("snapshot", PATIENT, connect.url(), "--all").err())
        .contains("for a source");
  }

  private static Map<String, String> sink(String... setting) {
    Map<String, String> config = new HashMap<>();
    config.put("connector.class", "io.distributary.redis.RedisSinkConnector");
    config.put("connection.url", REDIS.url());
    config.put("connection.password", PASSWORD);
    config.put("topics", "t");
    if (setting.length > 0) {
      config.put(setting[0], setting[1]);
    }
    return config;
  }

  private Path json(Object value) {
    return file(Http.JSON.valueToTree(value).toPrettyString());
  }

  private Path file(String text) {
    return Io.write(folder.resolve("config-" + Io.list(folder).size()), text);
  }
}
