package io.distributary.es;

import io.distributary.sink.StoreSinkConnector;
import io.distributary.sink.testing.SinkContract;
import java.util.Map;
import java.util.TreeMap;

class ElasticsearchContractTest extends SinkContract {
  @Override
  protected StoreSinkConnector connector() {
    return new ElasticsearchSinkConnector();
  }

  @Override
  protected Map<String, String> settings() {
    return SharedNode.settings();
  }

  @Override
  protected Map<String, Map<String, String>> rows(String table) {
    Map<String, Map<String, String>> rows = new TreeMap<>();
    SharedNode.documents(table)
        .forEach(
            (id, source) -> {
              Map<String, String> row = new TreeMap<>();
              source.forEachEntry((name, value) -> row.put(name, value.asText()));
              rows.put(id, row);
            });
    return rows;
  }

  @Override
  protected void writeByHand(String table, int id, String a) {
    SharedNode.send("PUT", "/" + table + "/_doc/" + id, "{'id':%d,'a':'%s'}".formatted(id, a));
  }

  @Override
  protected void wipe(String table) {
    SharedNode.send("DELETE", "/" + table);
  }
}
