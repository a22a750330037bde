package io.distributary.cli.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.cli.status.Health;
import io.distributary.cli.status.Report;
import io.distributary.cli.status.Verdict;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusPageTest {
  @Test
  void answersOnlyReadsThatAreAddressedToThisMachine() throws IOException {
    try (StatusPage page = new StatusPage(0)) {
      page.show(report(0, 5L));
      assertThat(request(page, "GET /data", "localhost:1234"))
          .startsWith("HTTP/1.1 200")
          .contains("cache");
      assertThat(request(page, "GET /", "localhost")).contains("default-src 'none'", "<title>");
      assertThat(request(page, "GET /data", "example.test")).startsWith("HTTP/1.1 403");
      assertThat(request(page, "POST /data", "localhost")).startsWith("HTTP/1.1 405");
      assertThat(request(page, "GET /page.js", "localhost")).startsWith("HTTP/1.1 404");
    }
  }

  @Test
  void anOutageOrAResetLeavesAGapInTheThroughput() {
    History history = new History();
    Long[] counts = {100L, 300L, null, 900L, 0L, 50L};
    List<History.Sample> samples = List.of();
    for (int at = 0; at < counts.length; at++) {
      samples = history.add(report(at * 2000L, counts[at]));
    }
    assertThat(samples)
        .extracting(sample -> sample.connectors().get("cache").perSecond())
        .containsExactly(null, 100.0, null, null, null, 25.0);
  }

  @Test
  void historyIsBounded() {
    History history = new History();
    for (long at = 0; at < History.LENGTH; at++) {
      history.add(report(at, at));
    }
    assertThat(history.add(report(History.LENGTH, 0L))).hasSize(History.LENGTH);
  }

  private static Report report(long timeMs, Long records) {
    Verdict live = new Verdict("live", Health.OK, "");
    Report.Replica line =
        new Report.Replica("cache", "redis", "t", live, 0L, 1L, null, records, 0L, 0L);
    return new Report(timeMs, List.of(), List.of(), List.of(line));
  }

  /** Java's HTTP client does not let a caller set Host. */
  private static String request(StatusPage page, String line, String host) throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(page.url()).getPort())) {
      String request = line + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
