package io.distributary.e2e.operations;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.CliArchive;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.ServerProcess;

/** {@code status --serve}. */
final class ServedStatus extends ServerProcess {
  private final String connectUrl;

  ServedStatus(String connectUrl) {
    super("Status page");
    this.connectUrl = connectUrl;
  }

  String url() {
    return "http://localhost:" + port();
  }

  JsonNode report() {
    return new Http(url()).get("/data").path("report");
  }

  @Override
  protected ExternalCommand prepare() {
    return CliArchive.command("status", connectUrl, "--serve", "--interval=1", "--port=" + port());
  }

  @Override
  protected boolean isReady(String log) {
    return log.contains(url());
  }
}
