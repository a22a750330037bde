package io.distributary.mysql;

import static io.distributary.mysql.Replica.delete;
import static io.distributary.mysql.Replica.put;
import static io.distributary.mysql.Servers.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.sandbox.Await;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Write;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StateTest {
  private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY)";

  @AutoClose final Replica replica = new Replica();

  @BeforeEach
  void createTable() {
    replica.sql(CREATE);
  }

  private String identity() {
    return replica.store.identify(List.of(replica.target("t"))).get(replica.target("t"));
  }

  private void write(String message, StateDocument expected, StateDocument next) {
    replica.store.write(replica.writes(message), List.of(new StateChange("a%é", expected, next)));
  }

  @Test
  void dataAndStateCommitTogetherOrNotAtAll() {
    assertThat(replica.store.readAll("")).isEmpty();
    assertThat(MYSQL.query("SHOW TABLES FROM " + replica.db)).hasSize(1);
    StateDocument first = new StateDocument(1, "{\"a\":\"'?\"}");
    StateDocument second = new StateDocument(2, "{\"A\":\"'?\"}");
    write(put("'id':1", ""), null, first);
    assertThatThrownBy(() -> write(put("'id':2", ""), null, second))
        .isInstanceOf(StaleStateException.class);
    assertThatThrownBy(() -> write(put("'id':3", ""), second, first))
        .isInstanceOf(StaleStateException.class);
    assertThatThrownBy(() -> write(put("'id':'x'", ""), first, second))
        .isInstanceOf(RejectedWritesException.class);

    assertThat(replica.rows()).containsExactly("1");
    assertThat(replica.store.read("a%é")).isEqualTo(first);
    assertThat(replica.store.readAll("")).containsOnlyKeys("a%é");
    assertThat(replica.store.readAll("A")).isEmpty();

    replica.sql("DROP TABLE _distributary_state");
    assertThatThrownBy(() -> write(put("'id':4", ""), first, second))
        .isInstanceOf(StaleStateException.class);
    identity();
    write(put("'id':5", ""), null, second);
    assertThat(replica.rows()).containsExactly("1", "5");
  }

  @Test
  void aDatasetsTableKeepsItsIdentityUntilItIsWiped() {
    replica.dataset = new Dataset("t", 1, "");
    String first = identity();
    replica.apply(put("'id':1", ""));
    replica.sql("ALTER TABLE t ADD n INT, ALGORITHM=COPY", "OPTIMIZE TABLE t");
    replica.apply(delete("'id':1"));
    assertThat(identity()).isEqualTo(first);

    for (String[] wipe : new String[][] {{"TRUNCATE t"}, {"DROP TABLE t", CREATE}}) {
      replica.apply(put("'id':1", ""));
      String before = identity();
      replica.sql(wipe);
      assertThatThrownBy(() -> replica.send(put("'id':2", "")))
          .isInstanceOf(StaleStateException.class);
      assertThat(identity()).isNotNull().isNotEqualTo(before);
      assertThat(replica.rows()).isEmpty();
    }

    replica.sql("DROP TABLE t");
    assertThatThrownBy(() -> replica.define(1, "id int")).isInstanceOf(StaleStateException.class);
    assertThat(identity()).isNull();
  }

  @Test
  void anApplicationMayConsumeWhatProducersWrite() {
    replica.apply(put("'id':1", ""));
    String first = identity();
    replica.sql("DELETE FROM t");
    replica.apply(put("'id':2", ""));
    assertThat(identity()).isEqualTo(first);

    // The server tells a table's age in whole seconds.
    String now = "SELECT UNIX_TIMESTAMP()";
    List<List<String>> start = MYSQL.query(now);
    Await.until("the next second", () -> !MYSQL.query(now).equals(start));
    MYSQL.query("SELECT SLEEP(0.05)");
    replica.sql("DROP TABLE t", CREATE);
    assertThat(identity()).isNotEqualTo(first);
  }

  @Test
  void tasksThatEmptyATableTogetherHaveNotWipedIt() {
    replica.dataset = new Dataset("t", 2, "");
    String first = identity();
    CompletableFuture<?>[] tasks = new CompletableFuture<?>[2];
    for (int id = 0; id < tasks.length; id++) {
      List<Write> writes = replica.writes(put("'id':" + id, ""), delete("'id':" + id));
      tasks[id] =
          CompletableFuture.runAsync(() -> alternate(writes), job -> new Thread(job).start());
    }
    CompletableFuture<Void> both = CompletableFuture.allOf(tasks);
    while (!both.isDone()) {
      assertThat(identity()).isEqualTo(first);
    }
    both.join();
    assertThat(identity()).isEqualTo(first);
  }

  private void alternate(List<Write> writes) {
    try (MySqlStore store = Replica.open(MYSQL.url(replica.db))) {
      for (int i = 0; i < 100; i++) {
        store.write(List.of(writes.get(i % 2)), List.of());
      }
    }
  }
}
