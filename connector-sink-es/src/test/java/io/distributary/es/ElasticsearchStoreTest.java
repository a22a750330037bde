package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.es.client.ClusterSettings;
import io.distributary.es.client.Rest;
import io.distributary.es.index.IndexLayout;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The store alone, for what needs exact batches or an exact order of requests. */
class ElasticsearchStoreTest extends StoreFixture {
  @Test
  void randomBatchesWithBadWritesEqualOneAtATime() {
    apply(put(0, "{'a':0,'b':0,'c':0}"));
    apply(write(Action.DELETE, 0, null));
    Random random = new Random(3);
    Map<String, JsonNode> model = new TreeMap<>();
    for (int batch = 0; batch < 25; batch++) {
      List<Write> writes = new ArrayList<>();
      for (int n = random.nextInt(1 << random.nextInt(8)); n >= 0; n--) {
        writes.add(randomWrite(random, model));
      }
      while (true) {
        RejectedWritesException rejected =
            catchThrowableOfType(
                RejectedWritesException.class, () -> store.write(writes, List.of()));
        if (rejected == null) {
          break;
        }
        for (Rejection rejection : rejected.rejections()) {
          assertThat(rejection.write().entity().toString()).contains("bad");
          writes.removeIf(rejection.write()::equals);
        }
      }
      assertThat(documents()).as("batch %d", batch).isEqualTo(model);
    }
  }

  private Write randomWrite(Random random, Map<String, JsonNode> model) {
    String id = "" + random.nextInt(6);
    ObjectNode fields = (ObjectNode) json("{}");
    for (String field : List.of("a", "b", "c")) {
      if (random.nextBoolean()) {
        fields.set(field, json(random.nextInt(12) == 0 ? "'bad'" : "" + random.nextInt(1000)));
      }
    }
    boolean good = !fields.toString().contains("bad");
    int draw = random.nextInt(10);
    if (draw == 0) {
      model.remove(id);
      return write(Action.DELETE, id, null);
    }
    if (good && draw < 3) {
      model.put(id, fields.deepCopy());
    } else if (good && model.containsKey(id)) {
      ((ObjectNode) model.get(id)).setAll(fields);
    }
    return write(draw < 3 ? Action.PUT : Action.PATCH, id, fields.toString());
  }

  @Test
  void aPatchKeepsEveryDigitAndReplacesWholeFields() {
    String digits = "1234567890123456789012345.123456789012345678901234567890";
    apply(put(1, "{\n'big':" + digits + ",\r\n'user':{'a':1},\n'text':'x\\ny'\n}"));
    apply(write(Action.PATCH, 1, "{'user':{\n'b':1.10}}"), write(Action.PATCH, 2, "{'a':1}"));
    assertThat(documents())
        .isEqualTo(Map.of("1", json("{'big':" + digits + ",'user':{'b':1.10},'text':'x\\ny'}")));
  }

  @Test
  void namesAllBadWritesAtOnceAndQuotesNone() {
    apply(put(0, "{'n':1,'o':{'a':1}}"));
    List<Write> writes = new ArrayList<>();
    IntStream.range(0, 9000).forEach(id -> writes.add(put(id, "{'n':" + id + "}")));
    writes.set(5, put("secret1", "{'n':'secret'}"));
    writes.set(4000, put("secret2", "{'o':'secret'}"));
    writes.set(8000, put("secret3", "{'o':{'a':1,'a':2}}"));
    writes.set(
        8999,
        put("secret4", "{'s':'" + "secret".repeat(SharedNode.LARGEST_REQUEST_KB * 200) + "'}"));
    RejectedWritesException rejected =
        catchThrowableOfType(
            RejectedWritesException.class, () -> store.write(writes, advance(0, 1)));

    assertThat(rejected.rejections())
        .map(Rejection::cause)
        .noneMatch(cause -> cause.contains("secret"))
        .satisfiesExactlyInAnyOrder(
            cause -> assertThat(cause).contains("\"n\" does not fit its type, long"),
            cause -> assertThat(cause).contains("\"o\" is mapped as an object"),
            cause -> assertThat(cause).contains("repeated"),
            cause -> assertThat(cause).contains("http.max_content_length"));
    assertThat(documents()).hasSize(8996);
    assertThat(store.read(name)).isNull();
  }

  @Test
  void aDelayedBulkLosesToLaterOnes() {
    apply(put(2, "{'v':0}"));
    AtomicReference<Relay.Request> delayed = new AtomicReference<>();
    relay.follow(
        request ->
            request.isBulkTo(name) && delayed.compareAndSet(null, request)
                ? new Relay.Answer(504, "timed out")
                : request.forward());
    List<Write> first = List.of(put(1, "{'v':1}"), put(2, "{'v':1}"));
    assertThatThrownBy(() -> relayed.write(first, List.of()))
        .isInstanceOf(UnavailableException.class);
    relayed.write(first, List.of());
    relayed.write(List.of(put(1, "{'v':2}"), write(Action.DELETE, 2, null)), List.of());

    assertThat(delayed.get().forward().body()).contains("version_conflict");
    assertThat(documents()).isEqualTo(Map.of("1", json("{'v':2}")));
  }

  @Test
  void aTaskThatStallsAfterItsCheckUndoesNothing() {
    store.write(List.of(put(1, "{'v':0}"), put(2, "{'v':0}")), advance(0, 1));
    List<Write> stalled = List.of(put(1, "{'v':1}"), put(2, "{'v':1}"));
    AtomicBoolean first = new AtomicBoolean(true);
    relay.follow(
        request -> {
          if (request.isBulkTo(name) && first.getAndSet(false)) {
            lease = new Lease(lease.nextVersion(), TimeSource.SYSTEM);
            store.write(List.of(put(1, "{'v':2}"), write(Action.DELETE, 2, null)), advance(1, 3));
          }
          return request.forward();
        });
    assertThatThrownBy(() -> relayed.write(stalled, advance(1, 2)))
        .isInstanceOf(StaleStateException.class);
    assertThatThrownBy(() -> relayed.write(List.of(put(3, "{}")), advance(1, 2)))
        .isInstanceOf(StaleStateException.class);
    assertThat(documents()).isEqualTo(Map.of("1", json("{'v':2}")));
    assertThat(store.readAll(name)).containsEntry(name, state(3));
  }

  @Test
  void documentsWithOtherVersionsAreOverwritten() {
    List<Long> versions = List.of(5L, lease.nextVersion() + 100, 1L << 62, Long.MAX_VALUE);
    for (int id = 0; id < versions.size(); id++) {
      SharedNode.send(
          "PUT",
          "/%s/_doc/%d?version_type=external&version=%d".formatted(name, id, versions.get(id)),
          "{'v':0}");
    }
    for (Action action : List.of(Action.PUT, Action.PATCH, Action.DELETE, Action.PUT)) {
      String row = action == Action.DELETE ? null : "{'v':" + action.text().length() + "}";
      apply(IntStream.range(0, 4).mapToObj(id -> write(action, id, row)).toArray(Write[]::new));
      assertThat(documents().values())
          .hasSize(row == null ? 0 : 4)
          .allMatch(document -> document.equals(json(row)));
    }
  }

  @Test
  void anOverloadedServerGetsOnlyWhatItPutOff() {
    List<Integer> sizes = new ArrayList<>();
    relay.follow(
        request -> {
          if (!request.isBulkTo(name)) {
            return request.forward();
          }
          // It takes the first document of each bulk, and of the first bulk nothing.
          List<String> lines = request.body().lines().toList();
          sizes.add(lines.size() / 2 - 1);
          if (sizes.size() == 1) {
            return new Relay.Answer(429, "{\"error\":{\"type\":\"circuit_breaking_exception\"}}");
          }
          request.withBody(lines.get(0) + "\n" + lines.get(1) + "\n").forward();
          String busy =
              ",{'index':{'status':429,'error':{'type':'es_rejected_execution_exception'}}}";
          String items = "{'index':{'status':201}}" + busy.repeat(lines.size() / 2 - 1);
          return new Relay.Answer(200, json("{'items':[" + items + "]}").toString());
        });
    relayed.write(IntStream.range(0, 5).mapToObj(id -> put(id, "{}")).toList(), List.of());
    assertThat(sizes).containsExactly(5, 5, 4, 3, 2, 1);
    assertThat(documents()).hasSize(5);
  }

  @Test
  void longKeysAreWrittenComparedScannedAndDeleted() {
    SharedNode.send("PUT", "/" + name, "{'settings':{'number_of_shards':3}}");
    assertThat(store.isEmpty(target)).isTrue();
    List<String> keys = List.of("東".repeat(1000) + "a", "東".repeat(1000) + "b", "x".repeat(512));
    keys.forEach(key -> apply(put(key, "{'a':1}"), write(Action.PATCH, key, "{'b':2.50}")));
    assertThat(store.isEmpty(target)).isFalse();

    Write changed = put(keys.get(1), "{'a':1}");
    Write missing = put("missing", "{}");
    Write present = write(Action.DELETE, keys.get(2), null);
    Write absent = write(Action.DELETE, "absent", null);
    Write same = put(keys.get(0), "{'b':2.5,'a':1}");
    assertThat(store.differing(List.of(same, changed, missing, present, absent)))
        .containsExactly(changed, missing, present);

    try (RowScan scan = store.scan(target, RowScan.Scope.EVERYTHING)) {
      assertThat(scan.nextPage()).map(RowScan.RowName::id).hasSameElementsAs(keys);
      keys.forEach(key -> apply(write(Action.DELETE, key, null)));
      assertThat(scan.nextPage()).isEmpty();
    }
    assertThat(documents()).isEmpty();
  }

  @Test
  void manyIndicesShareABatchAndAreIdentified() {
    List<Target> targets =
        IntStream.range(0, 300)
            .mapToObj(i -> new Target(StoreKind.ES, "", name + "-東京-" + i))
            .toList();
    List<Target> written = List.of(targets.get(0), targets.get(150), targets.get(299));
    Entity row = put(1, "{}").entity();
    store.write(
        written.stream()
            .map(each -> new Write(each, Action.PUT, row, "1", null, null, Set.of(), lease, null))
            .toList(),
        List.of());
    assertThat(store.identify(targets)).containsOnlyKeys(written);
    assertThat(written).allMatch(each -> SharedNode.documents(each.name()).size() == 1);
  }

  @Test
  void ofTwoTasksTheWriteThatIsSentLaterWinsWhicheverLeaseIsOlder() {
    List<Lease> leases =
        List.of(
            new Lease(0, TimeSource.SYSTEM),
            new Lease(lease.nextVersion() + (1L << 40), TimeSource.SYSTEM));
    Random random = new Random(5);
    for (int turn = 0; turn < 24; turn++) {
      int task = random.nextInt(2);
      lease = leases.get(task);
      boolean deletes = turn > 0 && random.nextInt(3) == 0;
      String row = "{'turn':" + turn + "}";
      (task == 0 ? store : relayed)
          .write(List.of(deletes ? write(Action.DELETE, 1, null) : put(1, row)), List.of());
      assertThat(documents()).isEqualTo(deletes ? Map.of() : Map.of("1", json(row)));
    }
  }

  @Test
  void straysAreRemovedEvenIfTheReplyToTheirBulkWasLost() {
    relayed.write(List.of(put(1, "{}")), List.of());
    relayed.identify(List.of(target));
    AtomicBoolean first = new AtomicBoolean(true);
    relay.follow(
        request -> {
          if (!request.isBulkTo(name) || !first.getAndSet(false)) {
            return request.forward();
          }
          SharedNode.send("DELETE", "/" + name);
          SharedNode.send(
              "PUT", "/%s/_doc/3?version_type=external&version=%d".formatted(name, 1L << 62), "{}");
          request.forward();
          return new Relay.Answer(504, "timed out");
        });
    List<Write> batch = List.of(put(2, "{}"), put(3, "{}"));
    assertThatThrownBy(() -> relayed.write(batch, List.of()))
        .isInstanceOf(UnavailableException.class);
    assertThatThrownBy(() -> relayed.write(batch, List.of()))
        .isInstanceOf(StaleStateException.class);
    assertThat(documents()).containsOnlyKeys("3");
  }

  @Test
  void aTaskThatStallsForLongerThanDeletesAreRememberedSendsNothing() {
    SharedNode.send("PUT", "/" + name, "{'settings':{'gc_deletes':'0s'}}");
    store.write(List.of(put(1, "{}")), advance(0, 1));
    AtomicLong stalledNs = new AtomicLong();
    relay.follow(
        request -> {
          if (request.path().startsWith("/" + name) && stalledNs.get() == 0) {
            store.write(List.of(write(Action.DELETE, 1, null)), advance(1, 3));
            SharedNode.send("POST", "/" + name + "/_refresh");
            stalledNs.set(Duration.ofMinutes(1).toNanos());
          }
          return request.forward();
        });
    ElasticsearchStoreType type = new ElasticsearchStoreType();
    SinkConfig config = new SinkConfig(type, relay.settings());
    Rest rest = new Rest(ClusterSettings.from(config));
    try (Store stalling =
        new ElasticsearchStore(rest, IndexLayout.perTable(config), new ShiftedTime(stalledNs))) {
      assertThatThrownBy(() -> stalling.write(List.of(put(1, "{}"), put(2, "{}")), advance(1, 2)))
          .isInstanceOf(StaleStateException.class);
    }
    assertThat(documents()).isEmpty();
  }

  private record ShiftedTime(AtomicLong shiftNs) implements TimeSource {
    @Override
    public long nowMs() {
      return SYSTEM.nowMs();
    }

    @Override
    public long elapsedNs() {
      return SYSTEM.elapsedNs() + shiftNs.get();
    }

    @Override
    public void sleep(long ms) throws InterruptedException {
      SYSTEM.sleep(ms);
    }

    @Override
    public void waitOn(Object monitor, long ms) throws InterruptedException {
      SYSTEM.waitOn(monitor, ms);
    }
  }
}
