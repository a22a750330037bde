package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.protocol.Messages;
import io.distributary.sandbox.Await;
import io.distributary.sink.state.RebuildProgress;
import io.distributary.sink.testing.DatasetFeed;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An index is rebuilt beside the one that serves. */
class RebuildTest extends SinkFixture {
  private static final int ROWS = 200;
  private static final String KEYWORD = body("{'a':{'type':'keyword'}}");
  private static final List<String> ID = List.of("id");

  @AutoClose private final Relay relay = new Relay();
  private final Topic wide = new Topic(name, 3);
  private final DatasetFeed feed = new DatasetFeed(wide, name);
  private final Random random = new Random(1);
  private List<SinkDriver> tasks = List.of();

  /** Rows below {@code ROWS} stay throughout; those above come and go. */
  private void startTwoTasks() {
    IntStream.range(0, ROWS).forEach(id -> feed.table().put(id, "Row " + id));
    feed.snapshot();
    IntStream.range(0, 50).forEach(any -> changeARow());
    tasks =
        List.of(sink(relay.settings(), wide).assign(0, 1), sink(relay.settings(), wide).assign(2));
    tasks.forEach(task -> task.start().catchUp());
  }

  private void changeARow() {
    int id = random.nextInt(ROWS + 20);
    feed.change(id, id >= ROWS && random.nextBoolean() ? null : "Row " + random.nextInt(1000));
  }

  private void restartWith(String setting, String value) {
    tasks.forEach(SinkDriver::stop);
    tasks.forEach(task -> task.set(setting, value).start());
  }

  /** Writes and searches until another index serves. */
  private void underLoadUntilSwapped(String before) {
    Await.until(
        "the swap",
        () -> {
          changeARow();
          for (SinkDriver task : tasks) {
            if (task.failure() != null) {
              throw new Await.Hopeless("A task failed: " + task.failure());
            }
          }
          int found = SharedNode.search(name, "{'range':{'id':{'lt':" + ROWS + "}}}").size();
          boolean swapped = !servingIndex().equals(before);
          // Elasticsearch fails a search that is under way in an index when it is removed.
          if (found != ROWS && !(swapped && before.equals(name))) {
            throw new Await.Hopeless("A search found " + found + " documents");
          }
          return swapped;
        });
  }

  private void assertEqualToTheSource() {
    changeARow();
    tasks.forEach(SinkDriver::catchUp);
    assertThat(new ElasticsearchContractTest().rows(name)).isEqualTo(feed.expected());
    assertThat(SharedNode.send("GET", "/" + name + "/_count").path("count").asInt())
        .isEqualTo(feed.table().size());
  }

  private void requestRebuild() {
    Map<String, String> settings = new HashMap<>(SharedNode.settings());
    settings.put("name", name);
    try (ReindexAdmin admin = new ReindexAdmin(settings)) {
      admin.request(admin.indices().get(0));
    }
  }

  private boolean isToTheNewIndex(Relay.Request request) {
    return request.path().contains("/_bulk")
        && (request.path() + request.body()).matches("(?s).*" + name + "-\\d{13}.*");
  }

  @Test
  void aBodyAndThenTheRoutingChangeUnderLoad() {
    startTwoTasks();
    SharedNode.send("PUT", "/" + name + "/_alias/few-" + name, "{'filter':{'term':{'id':1}}}");
    restartWith(
        "es.index.body",
        json("{'settings':{'number_of_shards':3},'mappings':{'properties':{'a':{'type':'keyword'}}}}")
            .toString());
    underLoadUntilSwapped(name);
    String second = awaitRebuilt(name);

    assertEqualToTheSource();
    assertThat(mappings().at("/properties/a")).isEqualTo(json("{'type':'keyword'}"));

    restartWith("es.routing", "r${key.id}");
    underLoadUntilSwapped(second);
    awaitRebuilt(second);

    assertEqualToTheSource();
    assertThat(SharedNode.send("GET", "/" + name + "/_doc/1?routing=r1").path("_routing").asText())
        .isEqualTo("r1");
    assertThat(SharedNode.documents("few-" + name)).containsOnlyKeys("1");
  }

  @Test
  void aColumnThatOutgrowsItsFieldGetsANewIndexWithTheUsersMappings() {
    SharedNode.send(
        "PUT",
        "/" + name,
        "{'settings':{'number_of_shards':2},'mappings':{'properties':{'tag':{'type':'keyword'}}}}");
    sendSnapshot(ID, List.of("id int", "price int", "tag text"), "{'id':1,'price':12,'tag':'A b'}");
    SinkDriver sink = sink().start().catchUp();
    sendSnapshot(
        ID,
        List.of("id int", "price decimal(9,2)", "tag text"),
        "{'id':1,'price':12.50,'tag':'A b'}");
    awaitRebuilt(name);

    assertThat(found("{'range':{'price':{'gt':12.2}}}")).containsExactly("1");
    assertThat(facet("tag")).isEqualTo(Map.of("A b", 1));
    assertThat(setting("number_of_shards")).isEqualTo("2");
    assertThat(sink.failure()).isNull();
  }

  @Test
  @Tag("long")
  void theOldIndexStaysCurrentWhileTheNewOneFills() {
    IntStream.range(0, 5000).forEach(id -> feed.table().put(id, "old"));
    feed.snapshot();
    SinkDriver sink = sink(relay.settings(), wide).start().catchUp();
    tasks = List.of(sink);
    AtomicBoolean slow = new AtomicBoolean(true);
    AtomicBoolean filling = new AtomicBoolean();
    relay.follow(
        request -> {
          if (isToTheNewIndex(request) && slow.get()) {
            filling.set(true);
            Thread.sleep(500);
          }
          return request.forward();
        });
    sink.pollSizes(() -> 5).set("batch.max.bytes", "1000");
    restartWith("es.index.body", KEYWORD);
    Await.until("the filling", filling::get);
    feed.change(4999, "new").change(4998, null);

    Await.untilAsserted(
        () ->
            assertThat(SharedNode.search(name, "{'range':{'id':{'gte':4998}}}"))
                .isEqualTo(Map.of("4999", json("{'a':'new','id':4999}"))));
    assertThat(servingIndex()).isEqualTo(name);

    slow.set(false);
    sink.pollSizes(() -> 500);
    awaitRebuilt(name);
    assertEqualToTheSource();
  }

  @Test
  @Tag("long")
  void withoutASnapshotInTheTopicTheOldIndexStaysCurrentUntilTheNext() {
    startTwoTasks();
    wide.dropHistory();
    restartWith("es.index.body", KEYWORD);
    Await.until("the new index", () -> newIndex() != null);
    feed.heartbeat().change(ROWS + 50, "gone before the snapshot").change(1, "Changed");

    Await.untilAsserted(this::assertEqualToTheSource);
    assertThat(servingIndex()).isEqualTo(name);

    feed.change(ROWS + 50, null).snapshot();
    underLoadUntilSwapped(name);
    awaitRebuilt(name);
    assertEqualToTheSource();
  }

  /** The tasks die just before or after the cluster has carried out that step. */
  @ParameterizedTest
  @Tag("long")
  @CsvSource({
    "create,false",
    "create,true",
    "fill,true",
    "swap,false",
    "swap,true",
    "delete,false",
    "delete,true"
  })
  void aRebuildOutlivesTheDeathOfItsTasksAtEachStep(String step, boolean carriedOut) {
    SharedNode.send("PUT", "/" + name + "-first", "{'aliases':{'" + name + "':{}}}");
    startTwoTasks();
    AtomicBoolean dead = new AtomicBoolean();
    relay.follow(
        request -> {
          boolean isTheStep =
              switch (step) {
                case "create" ->
                    request.method().equals("PUT") && request.path().matches(".*-\\d{13}");
                case "fill" -> isToTheNewIndex(request);
                case "swap" ->
                    request.path().equals("/_aliases") && request.body().contains("remove");
                default -> request.method().equals("DELETE") && request.path().contains("-first");
              };
          if (isTheStep && !dead.getAndSet(true) && carriedOut) {
            request.forward();
          }
          return dead.get() ? new Relay.Answer(503, "") : request.forward();
        });
    requestRebuild();
    Await.until(
        "the step",
        () -> {
          changeARow();
          return dead.get();
        });
    tasks.forEach(SinkDriver::stop);
    IntStream.range(0, 50).forEach(any -> changeARow());
    relay.follow(Relay.Request::forward);
    tasks.forEach(SinkDriver::start);

    underLoadUntilSwapped(name + "-first");
    awaitRebuilt(name + "-first");
    assertEqualToTheSource();
  }

  @Test
  @Tag("long")
  void aBulkForTheOldIndexThatArrivesAfterTheSwapStaysOutOfTheNewOne() {
    startTwoTasks();
    AtomicReference<Relay.Request> late = new AtomicReference<>();
    relay.follow(
        request -> {
          if (request.path().contains("/_bulk") && request.body().contains("-outgoing")) {
            late.set(request);
          }
          return request.forward();
        });
    tasks.forEach(task -> task.set("es.routing", "r${key.id}"));
    restartWith("es.index.body", json("{'settings':{'number_of_shards':5}}").toString());
    underLoadUntilSwapped(name);
    late.get().forward();

    awaitRebuilt(name);
    assertEqualToTheSource();
  }

  @Test
  @Tag("long")
  void aPartitionThatIsNotWholeHoldsTheSwapAndADeletedNewIndexIsBegunAgain() {
    startTwoTasks();
    tasks.forEach(SinkDriver::stop);
    tasks.forEach(task -> task.set("es.index.body", KEYWORD));
    tasks.get(0).start();
    Await.until(
        "rows in the new index",
        () -> newIndex() != null && SharedNode.documents(newIndex()).size() > ROWS / 2);
    String deleted = newIndex();
    SharedNode.send("DELETE", "/" + deleted);
    Await.until(
        "another index",
        () -> newIndex() != null && SharedNode.documents(newIndex()).size() > ROWS / 2);

    assertThat(newIndex()).isNotEqualTo(deleted);
    assertThat(servingIndex()).isEqualTo(name);

    tasks.get(1).start();
    underLoadUntilSwapped(name);
    awaitRebuilt(name);
    assertEqualToTheSource();
  }

  private String newIndex() {
    return SharedNode.send("GET", "/" + name + "-1*/_alias")
        .propertyStream()
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(null);
  }

  @Test
  @Tag("long")
  void anIndexThatRefusesRowsNeverServes() {
    startTwoTasks();
    tasks.forEach(task -> task.set("errors.tolerance", "all"));
    restartWith("es.index.body", body("{'a':{'type':'long'}}"));
    Await.until(
        "the whole snapshot",
        () -> tasks.get(0).states().stream().allMatch(RebuildProgress::isHeldBackBy));
    AtomicInteger checks = tasks.get(0).countCalls("useShapes");
    Await.until("two more checks", () -> checks.get() > 2);

    assertThat(servingIndex()).isEqualTo(name);

    restartWith("es.index.body", KEYWORD);
    underLoadUntilSwapped(name);
    awaitRebuilt(name);
    assertEqualToTheSource();
  }

  @Test
  @Tag("long")
  void aBodyThatTakesWhatTheOldIndexRefusedLetsTheTaskGoOn() {
    sendSnapshot(ID, List.of("id int", "code text"), "{'id':1,'code':'7'}");
    SinkDriver sink =
        sink().set("es.index.body", body("{'code':{'type':'long'}}")).start().catchUp();
    sendChange(ID, Action.PUT, "{'id':2,'code':'x7'}");
    assertThat(sink.awaitFailure()).hasMessageContaining("\"code\" does not fit");

    sink.set("es.index.body", body("{'code':{'type':'keyword'}}")).start();
    awaitRebuilt(name);
    assertThat(facet("code")).isEqualTo(Map.of("7", 1, "x7", 1));
  }

  @Test
  @Tag("long")
  void aProducerThatJoinsEndsTheRebuildAndKeepsItsDocuments() {
    startTwoTasks();
    tasks.get(1).stop();
    requestRebuild();
    Await.until("the new index", () -> newIndex() != null);
    Topic other = new Topic(name + "-producer", 1);
    other.send(
        Messages.table("shop", name).put(Map.of("id", 999), Map.of("id", 999, "a", "theirs")));
    sink(SharedNode.settings(), other).start().catchUp();
    feed.table().put(999, "theirs");
    tasks.get(1).start();

    Await.untilAsserted(this::assertEqualToTheSource);
    assertThat(servingIndex()).isEqualTo(name);
    assertThat(newIndex()).isNull();
  }

  @Test
  @Tag("long")
  void mergedDatasetsAreRebuiltTogether() {
    List<DatasetFeed> shards = new ArrayList<>();
    tasks = new ArrayList<>();
    for (int shard = 0; shard < 2; shard++) {
      Topic its = new Topic(name + "-shard" + shard, 1);
      shards.add(new DatasetFeed(its, "shard" + shard).change(shard, "Row").snapshot());
      tasks.add(
          sink(SharedNode.settings(), its)
              .set("name", name)
              .set("topics", name + "-shard0," + name + "-shard1")
              .set("target.format", name)
              .start()
              .catchUp());
    }
    shards.get(0).change(0, null);
    shards.get(1).change(0, "Moved Row");
    restartWith("es.index.body", KEYWORD);
    awaitRebuilt(name);

    assertThat(facet("a")).isEqualTo(Map.of("Row", 1, "Moved Row", 1));
  }
}
