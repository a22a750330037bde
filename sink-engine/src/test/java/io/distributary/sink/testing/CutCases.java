package io.distributary.sink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.CutMark;
import io.distributary.sandbox.Await;
import io.distributary.sink.state.Inconsistency;
import io.distributary.sink.state.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of {@link SinkContract} on a dataset whose source marks its cuts. */
public abstract class CutCases extends OneDatasetCases {
  private static final int PARTITIONS = 3;
  private static final long LET_IT_WRITE_NS = 300_000_000;

  private final boolean keepsCutsWhole;
  private final List<Map<String, Map<String, String>>> sourceStates = new CopyOnWriteArrayList<>();
  private final List<String> torn = new CopyOnWriteArrayList<>();
  private long[] lastTouches = new long[PARTITIONS];
  private long[] marked = new long[PARTITIONS];
  private String session = "s1";
  private long cut;
  private long timeMs = System.currentTimeMillis();

  CutCases(SinkContract store) {
    super(store);
    this.keepsCutsWhole = store.atomicity() != SinkContract.Atomicity.ONE_ROW;
    partitions(PARTITIONS);
  }

  @Test
  void aCutWaitsForEachPartitionThatAnEarlierOneTouched() {
    SinkDriver sink = consistentSink(store.sink(topic));
    Map<String, Map<String, String>> before = feed.expected();

    change(0, "seven").endCut(0).mark(0);
    Map<String, Map<String, String>> seventh = feed.expected();
    int eighthsRow = idOn(2);
    // The next cut's only row is still on its way, and so is its mark.
    feed.table().put(eighthsRow, "eight");
    endCut(2);
    CutMark eighth = markOf(2);
    change(1, "nine").endCut(1).mark(1);
    LockSupport.parkNanos(LET_IT_WRITE_NS);
    if (keepsCutsWhole) {
      assertThat(store.rows(name)).isIn(before, seventh);
    }

    feed.change(eighthsRow, "eight").mark(2, eighth);
    assertWhole(sink);
  }

  @Test
  void whatADyingSourceLeftUnfinishedWaitsForItsSuccessorsFirstCut() {
    SinkDriver sink = consistentSink(store.sink(topic));
    change(0, "lost half").change(1, "lost half").endCut(0, 1).mark(0);
    change(2, "unmarked");
    // A new task has defined no table yet, and must do so without a commit in the middle of the
    // cut.
    sink.start();

    feed.newEpoch().schema();
    session = "s2";
    cut = 0;
    lastTouches = new long[PARTITIONS];
    marked = new long[PARTITIONS];
    change(1, "successor").change(2, "successor").endCut(0, 1, 2).mark(0).mark(1);
    LockSupport.parkNanos(LET_IT_WRITE_NS);
    if (keepsCutsWhole) {
      assertThat(store.rows(name)).isEqualTo(sourceStates.get(0));
    }
    mark(2);
    assertWhole(sink);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutOfManyBatchesShowsAtOnceOrSaysThatItDoesNot(boolean losesItsConnection) {
    SinkDriver sink =
        consistentSink(store.sink(topic).set("batch.max.bytes", "20000").pollSizes(() -> 10));
    IntStream.range(100, 700).forEach(id -> feed.change(id, "large"));
    AtomicInteger partial = new AtomicInteger();
    AtomicInteger writes = new AtomicInteger();
    sink.beforeEach(
        "write",
        () -> {
          if (writes.incrementAndGet() == 5 && losesItsConnection) {
            store.killOpenTransactions();
          }
          if (sink.committedOffset(0) > sink.state(0).position().offset()) {
            torn.add("the consumer group ahead of the copy");
          }
          if (keepsCutsWhole && !sourceStates.contains(store.rows(name))) {
            partial.incrementAndGet();
            if (sink.states().stream()
                .noneMatch(state -> state.inconsistency() == Inconsistency.LARGE)) {
              torn.add("a part of the cut, without a word of it");
            }
          }
        });
    endCut(0, 1, 2).mark(0).mark(1).mark(2);
    assertWhole(sink);
    assertThat(partial.get() > 0).isEqualTo(store.atomicity() == SinkContract.Atomicity.ONE_BATCH);
  }

  @Test
  void aBadRecordStopsTheTaskBeforeItsWholeCut() {
    SinkDriver sink = consistentSink(store.sink(topic));
    change(0, "before it").change(1, "before it");
    feed.malformed(1);
    endCut(0, 1).mark(0).mark(1);
    assertThat(sink.awaitFailure()).hasMessageContaining("Bad record");
    if (keepsCutsWhole) {
      assertThat(store.rows(name)).isEqualTo(sourceStates.get(0));
    }
  }

  @Test
  void aSilentPartitionIsLeftBehindWhileTheSourceGoesOnAndJoinsAgain() {
    SinkDriver sink = consistentSink(store.sink(topic));
    sink.beforeEach("write", () -> {});
    int lateRow = idOn(2);
    change(0, "goes on").endCut(0, 2).mark(0);
    CutMark late = markOf(2);
    timeMs += 3_000;
    change(1, "goes on").endCut(1).mark(1);
    Await.untilAsserted(() -> assertThat(store.rows(name)).isEqualTo(feed.expected()));
    assertThat(sink.state(2).inconsistency())
        .isEqualTo(keepsCutsWhole ? Inconsistency.SILENT : Inconsistency.STORE);

    feed.change(lateRow, "late").mark(2, late);
    assertWhole(sink);
  }

  @Test
  void aRepairTakesTheCopyOutOfStepBeforeItsFirstWrite() {
    SinkDriver sink = consistentSink(store.sink(topic));
    sink.beforeEach(
        "write",
        () -> {
          if (groupsOf(sink).size() == 1
              && !groupsOf(sink).contains(0L)
              && !sourceStates.contains(store.rows(name))) {
            torn.add(store.rows(name).toString());
          }
        });
    feed.table().keySet().removeIf(id -> id % 2 == 0);
    feed.table().replaceAll((id, old) -> "repaired");
    feed.newGeneration().snapshot();
    sink.catchUp();
    assertThat(groupsOf(sink)).containsExactly(0L);

    endCut(0, 1, 2).mark(0).mark(1).mark(2);
    assertWhole(sink);
  }

  @Test
  void twoTasksNeverShareAGroupOnceEitherHasGoneOn() {
    consistentSink(store.sink(topic)).stop();
    SinkDriver one = store.sink(topic).assign(0, 1).start();
    SinkDriver other = store.sink(topic).assign(2);
    change(0, "split").change(2, "split").endCut(0, 2).mark(0).mark(2);
    one.catchUp();
    assertThat(groupsOf(one)).hasSize(keepsCutsWhole ? 2 : 1);

    other.start().catchUp().stop();
    one.assign(0, 1, 2).start();
    mark(0).mark(1).mark(2);
    assertWhole(one);
  }

  /** From here on, it notes each state of the target that the source never had. */
  private SinkDriver consistentSink(SinkDriver sink) {
    feed.snapshot();
    endCut(0, 1, 2).mark(0).mark(1).mark(2);
    assertWhole(sink.start());
    sink.beforeEach(
        "write",
        () -> {
          if (keepsCutsWhole && !sourceStates.contains(store.rows(name))) {
            torn.add(store.rows(name).toString());
          }
        });
    return sink;
  }

  private void assertWhole(SinkDriver sink) {
    assertLiveAndEqual(sink);
    Await.untilAsserted(
        () -> {
          assertThat(sink.states())
              .extracting(PartitionState::inconsistency)
              .containsOnly(keepsCutsWhole ? null : Inconsistency.STORE);
          assertThat(groupsOf(sink)).hasSize(1);
        });
    assertThat(torn).isEmpty();
  }

  private static Set<Long> groupsOf(SinkDriver sink) {
    return sink.states().stream()
        .map(state -> state.consistency() == null ? 0 : state.consistency().group())
        .collect(Collectors.toSet());
  }

  private int idOn(int partition) {
    return IntStream.iterate(1, id -> id + 1)
        .filter(id -> feed.partitionOf(id) == partition)
        .findFirst()
        .orElseThrow();
  }

  private CutCases change(int partition, String value) {
    feed.change(idOn(partition), value);
    return this;
  }

  private CutCases endCut(int... touched) {
    cut++;
    IntStream.of(touched).forEach(partition -> lastTouches[partition] = cut);
    sourceStates.add(feed.expected());
    return this;
  }

  private CutCases mark(int partition) {
    feed.mark(partition, markOf(partition));
    return this;
  }

  private CutMark markOf(int partition) {
    long since = marked[partition];
    marked[partition] = cut;
    List<CutMark.Touched> touched =
        IntStream.range(0, PARTITIONS)
            .filter(each -> lastTouches[each] > since)
            .mapToObj(each -> new CutMark.Touched(each, each, lastTouches[each]))
            .toList();
    return new CutMark(session, cut, since, ++timeMs, partition, null, touched);
  }
}
