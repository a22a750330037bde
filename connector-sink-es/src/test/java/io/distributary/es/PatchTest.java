package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Write;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A patch reads a document and writes it whole, and must lose nothing on the way. */
class PatchTest extends StoreFixture {
  /**
   * From 9.2 on, a new index leaves its vectors out of {@code _source} unless a read asks for them,
   * and a read that does also gets the embeddings of {@code semantic_text} fields.
   */
  private void answerAsElasticsearch92() {
    relay.follow(
        request -> {
          String asks = "_source_exclude_vectors=false";
          Relay.Answer answer = request.withPath(request.path().replace("?" + asks, "")).forward();
          String body = answer.body().replaceAll("(index.version.created\":\")\\d+", "$19039001");
          if (request.path().contains("/_mget")) {
            body =
                request.path().contains(asks)
                    ? body.replace(
                        "\"_source\":{\"v\"", "\"_source\":{\"_inference_fields\":{},\"v\"")
                    : body.replaceAll("\"v\":\\[[^]]*],", "");
          }
          return new Relay.Answer(answer.status(), body);
        });
  }

  @Test
  void aPatchKeepsTheVectorsThatSourceLeavesOut() {
    SharedNode.send(
        "PUT", "/" + name, "{'mappings':{'properties':{'v':{'type':'dense_vector','dims':2}}}}");
    answerAsElasticsearch92();
    relayed.write(List.of(put(1, "{'v':[0.5,2.5],'n':1}")), List.of());
    Write other = put(1, "{'v':[0.5,2.5],'n':2}");
    List<Write> differing = relayed.differing(List.of(put(1, "{'v':[0.5,2.5],'n':1}"), other));
    relayed.write(List.of(write(Action.PATCH, 1, "{'n':2}")), List.of());
    assertThat(documents()).isEqualTo(Map.of("1", json("{'v':[0.5,2.5],'n':2}")));
    assertThat(differing).containsExactly(other);
  }

  @Test
  void aPatchWorksOnAServerThatCannotBeAskedForVectors() {
    relay.follow(
        request -> {
          if (request.path().contains("_source_exclude_vectors")) {
            return new Relay.Answer(
                400, json("{'error':{'type':'illegal_argument_exception'}}").toString());
          }
          Relay.Answer answer = request.forward();
          return new Relay.Answer(
              answer.status(),
              answer.body().replaceAll("(index.version.created\":\")\\d+", "$19009000"));
        });
    relayed.write(List.of(put(1, "{'a':1}"), write(Action.PATCH, 1, "{'b':2}")), List.of());
    assertThat(documents()).isEqualTo(Map.of("1", json("{'a':1,'b':2}")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'excludes':['o.h*']", "'includes':['n','*.seen']", "'enabled':false"})
  void aPatchThatWouldEraseWhatSourceLacksIsABadRecord(String source) {
    SharedNode.send("PUT", "/" + name, "{'mappings':{'_source':{" + source + "}}}");
    String row = "{'n':1,'o':[{'hidden':'x','seen':1},{'hidden':'y'}]}";
    apply(put(1, row));
    SharedNode.send("POST", "/" + name + "/_refresh");
    assertThatThrownBy(() -> apply(write(Action.PATCH, 1, "{'n':2}")))
        .isInstanceOf(RejectedWritesException.class)
        .hasMessageContaining("_source");
    assertThat(found("{'match':{'o.hidden':'x'}}")).containsExactly("1");
  }

  @Test
  void aPatchKeepsWhatAnotherWriterAddsMeanwhile() {
    apply(put(1, "{'a':1}"));
    AtomicBoolean first = new AtomicBoolean(true);
    relay.follow(
        request -> {
          if (request.isBulkTo(name) && first.getAndSet(false)) {
            SharedNode.send("POST", "/" + name + "/_update/1", "{'doc':{'b':2}}");
          }
          return request.forward();
        });
    lease.renew();
    relayed.write(List.of(write(Action.PATCH, 1, "{'c':3}")), List.of());
    assertThat(documents()).isEqualTo(Map.of("1", json("{'a':1,'b':2,'c':3}")));
  }

  @Test
  void aTaskThatStallsBeforeItReadsForAPatchUndoesNothing() {
    store.write(List.of(put(1, "{'v':0}")), advance(0, 1));
    List<Write> stalled = List.of(write(Action.PATCH, 1, "{'v':1}"));
    AtomicBoolean first = new AtomicBoolean(true);
    relay.follow(
        request -> {
          if (request.body().contains("\"_index\":\"" + name) && first.getAndSet(false)) {
            lease = new Lease(lease.nextVersion(), TimeSource.SYSTEM);
            store.write(List.of(write(Action.PATCH, 1, "{'v':2}")), advance(1, 3));
          }
          return request.forward();
        });
    assertThatThrownBy(() -> relayed.write(stalled, advance(1, 2)))
        .isInstanceOf(StaleStateException.class);
    assertThat(documents()).isEqualTo(Map.of("1", json("{'v':2}")));
  }
}
