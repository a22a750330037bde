package io.distributary.mysql;

import static io.distributary.mysql.ReplicaDatabase.delete;
import static io.distributary.mysql.ReplicaDatabase.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.testing.DatasetFeed;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which rows a dataset's put may push out of its way when they clash on a unique key. */
class EvictionTest {
  @AutoClose final ReplicaDatabase replica = new ReplicaDatabase();

  @BeforeEach
  void createTable() {
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, u CHAR(1) UNIQUE, v INT UNIQUE)");
    replica.dataset = new Dataset("t", 1, "first");
  }

  private List<String> rows() {
    return replica.select("*", "t ORDER BY id");
  }

  @ParameterizedTest
  @CsvSource({"keep, 2|b 900|a, 1", "replace, 1|a 2|b, 0"})
  void aUsersRowStaysUnlessTheTableWasHandedOver(String existing, String rows, int badRecords) {
    replica.sql("ALTER TABLE t RENAME COLUMN u TO a", "INSERT INTO t VALUES (900,'a',NULL)");
    Topic topic = new Topic("t", 1);
    DatasetFeed feed = new DatasetFeed(topic, "t");
    feed.table().putAll(Map.of(1, "a", 2, "b"));
    feed.snapshot();
    try (SinkDriver sink = new SinkDriver(new MySqlSinkConnector(), replica.settings(), topic)) {
      sink.set("target.existing", existing).set("errors.tolerance", "all").start().catchUp();
      assertThat(String.join(" ", replica.select("id, a", "t ORDER BY id"))).isEqualTo(rows);
      assertThat(sink.deadLetters())
          .hasSize(badRecords)
          .allMatch(letter -> letter.message().contains("unique key"));
    }
  }

  @Test
  void aPutThatMeetsOwnAndForeignRowsRemovesNeither() {
    replica.sql("INSERT INTO t VALUES (900,'z',9)");
    replica.apply(put("'id':1", "'u':'a','v':1"), put("'id':2", "'u':'b','v':2"));
    assertThat(replica.refusal(put("'id':1", "'u':'b','v':9"))).contains("unique key");
    assertThat(rows()).containsExactly("1|a|1", "2|b|2", "900|z|9");
  }

  @Test
  void aDatasetsOwnRowsSwapValuesAcrossBatchesWithoutAPermit() {
    replica.apply(
        put("'id':1", "'u':'a','v':1"), put("'id':2", "'u':'b','v':2"), put("'id':3", "'v':3"));
    replica.apply(put("'id':1", "'u':'b','v':3"));
    replica.apply(put("'id':2", "'u':'a','v':2"));
    replica.apply(put("'id':3", "'v':1"));
    assertThat(rows()).containsExactly("1|b|3", "2|a|2", "3|null|1");
  }

  @Test
  void aRowThatTheBatchOverwritesIsTheDatasetsUnlessThatWriteIsBad() {
    replica.sql("INSERT INTO t VALUES (1,'a',1),(2,'b',2)");
    assertThat(replica.send(put("'id':1", "'u':'b'"), put("'id':2", "'u':'too long'"))).hasSize(2);
    assertThat(rows()).containsExactly("1|a|1", "2|b|2");
    replica.apply(put("'id':1", "'u':'b'"), put("'id':2", "'u':'a'"));
    assertThat(rows()).containsExactly("1|b|null", "2|a|null");
  }

  @Test
  void aKeyIsNoLongerTheDatasetsOnceItIsDeletedEvictedOrWiped() {
    replica.apply(put("'id':1", "'u':'a'"), put("'id':2", "'u':'b'"), put("'id':3", ""));
    replica.apply(delete("'id':1"), put("'id':4", "'u':'b'"));
    replica.sql("INSERT INTO t VALUES (1,NULL,1),(2,NULL,2)");
    assertThat(replica.send(put("'id':5", "'v':1"), put("'id':6", "'v':2"))).hasSize(2);

    replica.sql("TRUNCATE t");
    replica.store.identify(List.of(replica.target("t")));
    replica.sql("INSERT INTO t VALUES (3,NULL,3)");
    assertThat(replica.refusal(put("'id':5", "'v':3"))).contains("unique key");
  }

  @Test
  void anotherDatasetsRowStays() {
    replica.apply(put("'id':1", "'u':'a'"));
    replica.dataset = new Dataset("t", 1, "second");
    assertThat(replica.refusal(put("'id':2", "'u':'a'"))).contains("unique key");
  }

  @Test
  void rowsStayTheDatasetsAcrossAFailoverThoughTheyAreOlderThanItsIdentity() {
    replica.apply(put("'id':1", "'u':'a'"), put("'id':2", "'u':'b'"));
    follow(new Dataset("t", 1, "first").withIdentity("ours"));
    replica.apply(put("'id':3", "'u':'c'"));

    follow(new Dataset("t", 1, "second").withIdentity("theirs"));
    assertThat(replica.send(put("'id':4", "'u':'a'"), put("'id':5", "'u':'c'"))).hasSize(2);
    follow(new Dataset("t", 1, "second").withIdentity("ours"));
    replica.apply(put("'id':4", "'u':'a'"), put("'id':5", "'u':'c'"));
    assertThat(rows()).containsExactly("2|b|null", "4|a|null", "5|c|null");
  }

  private void follow(Dataset dataset) {
    replica.dataset = dataset;
    replica.store.admit(replica.target("t"), dataset);
  }

  @Test
  void aPermitEvictsAnyRowWhileItHolds() {
    replica.sql("INSERT INTO t VALUES (900,'a',NULL),(901,'b',NULL)");
    StateDocument granted = new StateDocument(1, "alone");
    replica.store.write(List.of(), List.of(new StateChange("target/t", null, granted)));
    replica.permit = new Permit("target/t", granted);
    replica.apply(put("'id':1", "'u':'a'"));

    StateDocument joined = new StateDocument(2, "shared");
    replica.store.write(List.of(), List.of(new StateChange("target/t", granted, joined)));
    assertThatThrownBy(() -> replica.send(put("'id':2", "'u':'b'")))
        .isInstanceOf(StaleStateException.class);
    assertThat(rows()).containsExactly("1|a|null", "901|b|null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          VARCHAR(9) CHARACTER SET latin1 | 'é'                        | ''
          VARBINARY(9)                    | '/wA='                     | 'AA=='
          BIGINT UNSIGNED                 | 18446744073709551615       | 0
          DECIMAL(30,2)                   | 12345678901234567890123.50 | -0.25
          DATETIME(3)                     | '2026-03-01T10:00:00.120'  | '2026-03-01T10:00:00.000'
          TIMESTAMP DEFAULT '2020-01-01'  | '2026-03-01T10:00:00Z'     | '2026-03-02T10:00:00Z'
          ENUM('x','y')                   | 'y'                        | 'x'
          BIT(9)                          | 257                        | 1
          """)
  void ownRowsAreKnownByKeysOfAnyType(String type, String one, String other) {
    replica.sql(
        "DROP TABLE t",
        "CREATE TABLE t (n INT, k %s, u VARCHAR(9), PRIMARY KEY (n, k), UNIQUE (u(1)))"
            .formatted(type));
    for (String key : List.of(one, other, one)) {
      replica.apply(put("'n':1,'k':" + key, "'u':'same'"));
    }
    assertThat(replica.rows()).hasSize(1);
  }
}
