package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Editions of Elasticsearch that cannot run here, played by a relay before a real node. */
class OtherEditionsTest extends SinkFixture {
  @AutoClose private final Relay relay = new Relay();

  private static Relay.Answer error(int status, String type, String reason) {
    return new Relay.Answer(
        status, json("{'error':{'type':'%s','reason':'%s'}}".formatted(type, reason)).toString());
  }

  @Test
  void aServerBefore813TakesJsonColumns() {
    String setting = "index.mapping.total_fields.ignore_dynamic_beyond_limit";
    relay.follow(
        request ->
            request.body().contains(setting)
                ? error(400, "illegal_argument_exception", "unknown setting [" + setting + "]")
                : request.forward());
    sendSnapshot(
        List.of("id"),
        List.of("id int", "doc json"),
        "{'id':1,'doc':{'n':7}}",
        "{'id':2,'doc':'text'}");
    sink(relay.settings()).start().catchUp().stop();

    assertThat(documents()).containsOnlyKeys("1", "2");
    assertThat(found("{'range':{'doc.n':{'gte':5,'lte':10}}}")).containsExactly("1");
  }

  @Test
  void validationSaysWhyServerlessCannotBeUsed() {
    relay.follow(
        request ->
            request.path().startsWith("/_cluster")
                ? error(
                    410,
                    "api_not_available_exception",
                    "exists but is not available when running in serverless mode")
                : request.forward());

    assertThat(ConnectionTest.errorsOf(relay.settings()).get("connection.url"))
        .contains("Serverless", "gc_deletes");
  }
}
