package io.distributary.sink.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.base.TimeSource;
import io.distributary.protocol.Location;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import org.junit.jupiter.api.Test;

/** These documents are in users' stores. Every release must open them whole. */
class StateFormatTest {
  private static final String PARTITION_V1 =
      """
      {"phase": "REPAIRING",
       "position": {"offset": 42, "exact": true, "timestamp": 1767225600000, "epoch": 7, "seq": 41},
       "harmlessSkip": 1,
       "dataset": {"name": "orders", "partitions": 3, "server": "a1"},
       "generation": 5,
       "snapshot": {"id": 9, "generation": 6,
         "restart": {"offset": 30, "exact": false, "timestamp": -1, "epoch": -1, "seq": -1}},
       "replay": {"source": {"store": "ES", "db": "", "table": "logs"}, "until": 12},
       "written": [{"source": {"store": "MYSQL", "db": "shop", "table": "orders"},
         "topic": "distributary.orders", "target": "replica.orders", "life": "5f"}],
       "recordsApplied": 40, "recordsRejected": 1, "drift": 2, "delayMs": 8,
       "savedAtMs": 1767225600008}""";
  private static final String TARGET_V1 =
      """
      {"life": "5f", "identity": "77", "grant": "CLAIMED_EMPTY", "key": ["id"],
       "feeds": [{"connector": "copy", "datasetTopic": "distributary.orders", "name": "orders",
         "source": {"store": "MYSQL", "db": "shop", "table": "orders"}}]}""";

  private static final String TARGET_V2 =
      """
      {"life": "5f", "identity": "77", "grant": "NONE", "key": ["id"],
       "founder": "shop.orders_1 on a", "merge": {"id": "e1", "announced": true},
       "feeds": [{"connector": "copy", "datasetTopic": "a", "name": "orders",
         "datasetIdentity": "9c", "source": {"store": "MYSQL", "db": "shop", "table": "orders_1"}},
         {"connector": "events", "datasetTopic": "", "name": "orders",
         "eventTopic": "b", "source": {"store": "MYSQL", "db": "shop", "table": "orders_2"}}]}""";

  private static final String ROW_V2 =
      """
      {"merge": "e1", "holder": "shop.orders_1 on a",
       "waiting": [{"writer": "shop.orders_2 on b", "message": "{}", "sinceMs": 1767225600000}]}""";

  private static StateDocument document(int version, String state) {
    return new StateDocument(1, "{\"v\":" + version + ",\"token\":\"t\",\"state\":" + state + "}");
  }

  @Test
  void opensVersion1Whole() throws Exception {
    assertSurvives(1, PARTITION_V1, PartitionState.class);
    assertSurvives(1, TARGET_V1, TargetState.class);
  }

  @Test
  void opensVersion2Whole() throws Exception {
    String added = "{\"unswept\": 3, \"unmendedOffset\": 0, ";
    assertSurvives(2, added + PARTITION_V1.substring(1), PartitionState.class);
    assertSurvives(2, "{\"endedSnapshot\": 9, " + PARTITION_V1.substring(1), PartitionState.class);
    String identified = PARTITION_V1.replace("\"a1\"", "\"a1\", \"identity\": \"9c\"");
    assertSurvives(2, identified, PartitionState.class);
    assertSurvives(2, TARGET_V2, TargetState.class);
    assertSurvives(2, ROW_V2, RowHolders.class);
    assertSurvives(2, "{\"rowStateId\": \"row/x\"}", RowHolders.ContestMark.class);
  }

  @Test
  void aRowsIdNeverChanges() {
    assertThat(StateFormat.id(new Target(Location.StoreKind.MYSQL, "replica", "orders"), "7"))
        .isEqualTo("row/LbODc99wB6kGQMiaNz7mZeSf");
  }

  private static void assertSurvives(int version, String state, Class<? extends StoredState> type)
      throws Exception {
    StoredState read = StateFormat.read("id", document(version, state), type);
    ObjectMapper json = new ObjectMapper();
    JsonNode written =
        json.readTree(StateFormat.write(read, new Lease(0, TimeSource.SYSTEM)).json());
    assertThat(written.get("state")).isEqualTo(json.readTree(state));
    assertThat(written.get("v").asInt()).isEqualTo(version);
  }

  @Test
  void refusesALaterVersion() {
    assertThatThrownBy(() -> StateFormat.read("id", document(3, "{}"), TargetState.class))
        .hasMessageContaining("upgrade");
  }
}
