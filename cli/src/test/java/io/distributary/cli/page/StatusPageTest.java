package io.distributary.cli.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.cli.status.Health;
import io.distributary.cli.status.HealthVerdict;
import io.distributary.cli.status.StatusReport;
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
    ReportHistory history = new ReportHistory();
    Long[] counts = {100L, 300L, null, 900L, 0L, 50L};
    List<ReportHistory.HistoryEntry> samples = List.of();
    for (int at = 0; at < counts.length; at++) {
      samples = history.add(report(at * 2000L, counts[at]));
    }
    assertThat(samples)
        .extracting(sample -> sample.connectors().get("cache").perSecond())
        .containsExactly(null, 100.0, null, null, null, 25.0);
  }

  @Test
  void historyIsBounded() {
    ReportHistory history = new ReportHistory();
    for (long at = 0; at < ReportHistory.LENGTH; at++) {
      history.add(report(at, at));
    }
    assertThat(history.add(report(ReportHistory.LENGTH, 0L))).hasSize(ReportHistory.LENGTH);
  }

  private static StatusReport report(long timeMs, Long records) {
    HealthVerdict live = new HealthVerdict("live", Health.OK, "");
    StatusReport.ReplicaLine line =
        new StatusReport.ReplicaLine("cache", "redis", "t", live, 0L, 1L, null, records, 0L, 0L);
    return new StatusReport(timeMs, List.of(), List.of(), List.of(line), List.of());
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
