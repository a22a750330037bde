package io.distributary.e2e.es;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.Project;
import io.distributary.harness.Release;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.TcpProxy;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * An index that the last release created gets one mapping after another, with four partitions and
 * two tasks, under writes and searches. The sink's worker is killed around the swaps.
 */
@Tag("long")
class RebuildUnderLoadTest {
  private static final int ROWS = 2000;
  private static final String TABLE = "items";
  private static final String SWAP = "\"must_exist\"";

  private final Stack stack = Stack.shared();
  @AutoClose private final ConnectWorker worker = stack.newWorker("rebuilds");
  @AutoClose private final TcpProxy proxy = new TcpProxy(stack.elasticsearch().port());
  @AutoClose private final Scenario source = new Scenario();

  private final SearchedIndex index =
      new SearchedIndex(stack.elasticsearch().http(), source.name(TABLE));
  private final Random random = new Random(1);
  private final Config sink =
      source
          .sink(TargetStore.ES, TABLE)
          .with("connection.url", "http://" + proxy.address())
          .with("tasks.max", 2);
  private int searches;

  @Test
  void everySearchFindsAllDocumentsAndEachNewIndexEndsEqual() {
    source.sql(
        "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, n INT)",
        IntStream.range(0, ROWS)
            .mapToObj(id -> "(" + id + ", 'Item', 0)")
            .collect(Collectors.joining(",", "INSERT INTO items VALUES ", "")));
    source.start("source", source.source(TABLE).with("topic.partitions", 4));
    source.history(TABLE);
    worker.install(Release.archive("sink-es"));
    worker.start();
    worker.client().start("search", sink);
    source.awaitCopy(TargetStore.ES, TABLE);
    worker.stop();
    Project.archives().forEach(worker::install);
    worker.start();

    // The plain index, with a kill while the new one fills.
    changeMapping(1);
    underLoadUntil("the new index", () -> index.all().size() == 2);
    killAndRestart();
    awaitServing(1);

    // A kill with the swap on its way, which the server never gets.
    CompletableFuture<Void> before = proxy.cutBefore(SWAP).thenRun(worker::kill);
    changeMapping(2);
    underLoadUntil("the swap", before::isDone);
    killAndRestart();
    awaitServing(2);

    // A kill once the server has swapped, and before the task hears of it.
    CompletableFuture<Void> after = proxy.cutAfter(SWAP).thenRun(worker::kill);
    changeMapping(3);
    underLoadUntil("the swap", after::isDone);
    killAndRestart();
    awaitServing(3);

    assertThat(searches).isGreaterThan(20);
  }

  private void changeMapping(int version) {
    String body = "{'mappings':{'properties':{'name':{'type':'keyword','ignore_above':%d}}}}";
    worker
        .client()
        .put(
            "search",
            sink.with("es.index.body", SearchedIndex.json(body.formatted(100 + version))));
  }

  private void killAndRestart() {
    worker.kill();
    IntStream.range(0, 20).forEach(any -> writeAndSearch());
    worker.start();
  }

  private void awaitServing(int version) {
    underLoadUntil(
        "mapping " + version,
        () ->
            index.field("name").path("ignore_above").asInt() == 100 + version
                && index.all().size() == 1);
    source.awaitCopy(TargetStore.ES, TABLE);
    worker.client().requireNoFailure("search");
  }

  private void underLoadUntil(String what, BooleanSupplier condition) {
    Await.until(
        what,
        () -> {
          writeAndSearch();
          return condition.getAsBoolean();
        });
  }

  /** Rows below {@code ROWS} stay throughout; those above come and go. */
  private void writeAndSearch() {
    source.sql(
        "UPDATE items SET n = n + 1 WHERE id % 100 = " + random.nextInt(100),
        "REPLACE items VALUES (" + (ROWS + random.nextInt(20)) + ", 'Extra', 0)",
        "DELETE FROM items WHERE id = " + (ROWS + random.nextInt(20)));
    boolean wasPlain = index.serving().equals(index.name());
    int found;
    try {
      String query = SearchedIndex.json("{'query':{'range':{'id':{'lt':" + ROWS + "}}}}");
      found =
          index.http().send("POST", "/" + index.name() + "/_count", query).path("count").asInt();
    } catch (Http.Refusal e) {
      // Elasticsearch fails a search that is under way in an index when it is removed.
      if (wasPlain && !index.serving().equals(index.name())) {
        return;
      }
      throw new Await.Hopeless("A search failed: " + e.getMessage());
    }
    if (found != ROWS) {
      throw new Await.Hopeless("A search found " + found + " documents");
    }
    searches++;
  }
}
