package io.distributary.sink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Condition;
import io.distributary.protocol.Messages;
import io.distributary.protocol.Outgoing;
import io.distributary.sandbox.Await;
import io.distributary.sink.state.Phase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The part of {@link SinkContract} on topics that applications write. */
public abstract class ProducerCases {
  private final SinkContract store;
  private final String name;
  private final Topic topic;
  private final Messages.Table table;

  ProducerCases(SinkContract store) {
    this.store = store;
    this.name = store.name;
    this.topic = new Topic(name, 1);
    this.table = Messages.table("shop", name);
  }

  @BeforeEach
  void sendSchema() {
    topic.send(schema(table));
  }

  private static Outgoing schema(Messages.Table table) {
    return table.schema(DatasetFeed.SCHEMA.columns(), DatasetFeed.SCHEMA.key());
  }

  private Outgoing put(int id, String a) {
    return table.put(Map.of("id", id), Map.of("id", id, "a", a));
  }

  private static Map<String, String> row(int id, String a) {
    return new HashMap<>(Map.of("id", Integer.toString(id), "a", a));
  }

  @Test
  void randomActionsInRandomBatchesEqualOneAtATime() {
    Random random = new Random(7);
    Random polls = new Random(8);
    Map<String, Map<String, String>> model = new HashMap<>();
    SinkDriver sink = store.sink(topic).pollSizes(() -> 1 + polls.nextInt(200)).start();
    for (int round = 0; round < 10; round++) {
      for (int n = random.nextInt(300); n >= 0; n--) {
        topic.send(randomAction(random, model));
      }
      sink.catchUp();
      assertThat(store.rows(name)).isEqualTo(model);
    }
    assertThat(sink.state(0).phase()).isEqualTo(Phase.LIVE);
  }

  private Outgoing randomAction(Random random, Map<String, Map<String, String>> model) {
    int id = random.nextInt(12);
    String key = Integer.toString(id);
    String value = "v" + random.nextInt(1000);
    int action = random.nextInt(7);
    switch (action) {
      case 0, 1, 2 -> {
        model.put(key, row(id, value));
        return action == 0
            ? table.replace(List.of("id", "a"), List.of(List.of(id, value)))
            : put(id, value);
      }
      case 3, 4 -> {
        model.getOrDefault(key, new HashMap<>()).put("b", value);
        return action == 3
            ? table.patch(Map.of("id", id), Map.of("b", value))
            : table.update(Map.of("b", value), Condition.eq("id", id));
      }
      case 5 -> {
        model.remove(key);
        return table.delete(Map.of("id", id));
      }
      default -> {
        model.remove(key);
        model.remove(Integer.toString(id + 1));
        return table.deleteWhere(Condition.in("id", List.of(id, id + 1)));
      }
    }
  }

  @Test
  void stopsJustBeforeAMalformedRecordUntilItIsMovedPast() {
    topic.send(put(1, "before"));
    topic.send("{\"location\": secret");
    topic.send(put(2, "after"));
    SinkDriver sink = store.sink(topic).start();
    assertThat(sink.awaitFailure())
        .hasMessageContaining("topic " + name + ", partition 0, offset 2: malformed JSON")
        .hasMessageNotContaining("secret");
    assertThat(store.rows(name)).containsOnlyKeys("1");
    assertThat(sink.state(0).position().offset()).isEqualTo(2);

    sink.alterOffset(3L).start().catchUp();
    assertThat(store.rows(name)).containsOnlyKeys("1", "2");
  }

  @Test
  void oneBadRecordAmongManyCostsOnlyItself() {
    for (int id = 0; id < 10_000; id++) {
      topic.send(put(id, "good"));
      if (id == 5000) {
        topic.send((String) null);
      }
    }
    SinkDriver sink = store.sink(topic).set("errors.tolerance", "all").start().catchUp();
    assertThat(store.rows(name)).hasSize(10_000);
    assertThat(sink.deadLetters()).singleElement().asString().contains("5002", "tombstone");
  }

  @Test
  void messagesThatFindNoTableLeaveNoState() throws ReflectiveOperationException {
    for (int n = 0; n < 40; n++) {
      Messages.Table missing = Messages.table("shop", name + "_missing" + n);
      topic.send(missing.delete(Map.of("id", n)));
      topic.send(missing.patch(Map.of("id", n), Map.of("a", "patched")));
      topic.send(missing.deleteWhere(Condition.eq("id", n)));
      topic.send(missing.update(Map.of("a", "updated"), Condition.eq("id", n)));
    }
    topic.send(put(1, "after"));
    SinkDriver sink = store.sink(topic).set("errors.tolerance", "all").start().catchUp();
    assertThat(store.rows(name)).containsOnlyKeys("1");
    assertThat(sink.targetStateIds()).filteredOn(id -> id.contains(name + "_missing")).isEmpty();
    assertThat(sink.state(0).written()).hasSize(1);
  }

  @Test
  void aFirstMessageChangesARowThatNoSinkWrote() {
    for (String suffix : List.of("_deleted", "_patched")) {
      store.writeByHand(name + suffix, 1, "by hand");
    }
    topic.send(Messages.table("shop", name + "_deleted").delete(Map.of("id", 1)));
    topic.send(
        Messages.table("shop", name + "_patched").patch(Map.of("id", 1), Map.of("a", "sent")));
    store.sink(topic).start().catchUp();
    assertThat(store.rows(name + "_deleted")).isEmpty();
    assertThat(store.rows(name + "_patched")).isEqualTo(Map.of("1", row(1, "sent")));
  }

  @Test
  void aLaterVersionStopsEvenATolerantTask() {
    topic.send(put(1, "before"));
    topic.send("{\"v\": 2}");
    assertThat(store.sink(topic).set("errors.tolerance", "all").start().awaitFailure())
        .hasMessageContainingAll("offset 2", "upgrade");
    assertThat(store.rows(name)).containsOnlyKeys("1");
  }

  @Test
  void resumesWhereTheTargetSaysAndStartsOverAfterAReset() {
    topic.send(put(1, "sent"));
    SinkDriver sink = store.sink(topic).start().catchUp();
    sink.stop();
    store.writeByHand(name, 1, "by hand");
    topic.skipOffsets(0, 1);
    topic.send(put(2, "sent"));
    sink.groupOffset(0).start().catchUp();
    assertThat(store.rows(name)).containsEntry("1", row(1, "by hand")).containsKey("2");

    sink.alterOffset(null).start().catchUp();
    assertThat(store.rows(name)).containsEntry("1", row(1, "sent"));
  }

  @Test
  void resettingOnePartitionLeavesTheOthers() {
    Topic two = new Topic(name, 2);
    two.send(schema(table));
    two.send(1, null, schema(table).value());
    SinkDriver sink = store.sink(two).start().catchUp().alterOffset(null);
    assertThat(sink.state(0)).isNull();
    assertThat(sink.state(1).position().offset()).isEqualTo(1);
  }

  @Test
  void canStartFromTheGroupOfAnotherConnector() {
    store.writeByHand(name, 1, "copied");
    topic.send(put(1, "old"));
    topic.send(put(2, "new"));
    store.sink(topic).set("start.from", "group").groupOffset(2).start().catchUp();
    assertThat(store.rows(name)).isEqualTo(Map.of("1", row(1, "copied"), "2", row(2, "new")));
  }

  @Test
  void appliesARecreatedTopicWhetherItIsShorterOrLonger() {
    for (int n = 0; n < 5; n++) {
      topic.send(put(1, "old"));
    }
    SinkDriver sink = store.sink(topic).start().catchUp();
    topic.recreate();
    topic.send(put(1, "new"));
    sink.catchUp().stop();
    assertThat(store.rows(name)).isEqualTo(Map.of("1", row(1, "new")));

    topic.recreate();
    topic.send(put(1, "newer"));
    topic.send(put(2, "newer"));
    sink.start().catchUp();
    assertThat(store.rows(name)).isEqualTo(Map.of("1", row(1, "newer"), "2", row(2, "newer")));
  }

  @Test
  void stopsWhenRetentionHasOvertakenIt() {
    SinkDriver sink = store.sink(topic).start().catchUp();
    sink.stop();
    topic.send(put(1, "lost"));
    topic.dropHistory();
    topic.send(put(2, "kept"));
    assertThat(sink.start().awaitFailure()).hasMessageContainingAll("offset 1 on", "history.loss");
    assertThat(store.rows(name)).isEmpty();

    sink.set("history.loss", "continue").start().catchUp();
    assertThat(store.rows(name)).containsOnlyKeys("2");
  }

  @Test
  void rebuildsAWipedTargetFromTheTopicOrStops() {
    topic.send(put(1, "first"));
    SinkDriver sink = store.sink(topic).start().catchUp();
    store.wipe(name);
    topic.send(put(2, "second"));
    Await.untilAsserted(() -> assertThat(store.rows(name)).containsOnlyKeys("1", "2"));

    sink.catchUp();
    topic.dropHistory();
    store.wipe(name);
    topic.send(put(3, "third"));
    assertThat(sink.awaitFailure()).hasMessageContaining("Kafka has dropped them");
  }

  @Test
  void twoTasksOnOnePartitionLeaveTheLastWrite() {
    SinkDriver first = store.sink(topic).start().catchUp();
    store.sink(topic).start();
    for (int n = 0; n < 300; n++) {
      topic.send(put(n % 3, "v" + n));
    }
    Await.until("one of them to finish", () -> first.state(0).position().offset() == 301);
    assertThat(store.rows(name))
        .isEqualTo(Map.of("0", row(0, "v297"), "1", row(1, "v298"), "2", row(2, "v299")));
    assertThat(first.failure()).isNull();
  }

  @Test
  void twoLocationsOnOneTargetStopTheTaskUnlessAskedFor() {
    Messages.Table namesake = Messages.table("other", name);
    topic.send(put(1, "shop"));
    topic.send(namesake.put(Map.of("id", 2), Map.of("id", 2, "a", "other")));
    SinkDriver sink = store.sink(topic).start();
    assertThat(sink.awaitFailure()).hasMessageContainingAll("target.format", "other." + name);
    assertThat(store.rows(name)).containsOnlyKeys("1");

    sink.set("target.format", "${table}").start().catchUp();
    assertThat(store.rows(name)).containsOnlyKeys("1", "2");
  }

  @Test
  void renamesTargetsAndKeepsToTheAllowedOnes() {
    topic.send(put(1, "allowed"));
    topic.send(schema(Messages.table("shop", "forbidden")));
    SinkDriver sink =
        store
            .sink(topic)
            .set("target.format", "${db}_${table}")
            .set("target.allow", "x, shop_contract*")
            .set("errors.tolerance", "all")
            .start()
            .catchUp();
    assertThat(store.rows("shop_" + name)).containsOnlyKeys("1");
    assertThat(sink.deadLetters()).singleElement().asString().contains("target.allow");
  }
}
