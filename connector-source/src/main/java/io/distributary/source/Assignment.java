package io.distributary.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.ViewSpec;
import io.distributary.source.dataset.DatasetSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;

/** How the connector tells each task its datasets. */
final class Assignment {
  private static final String SETTING = "task.datasets";
  private static final ObjectMapper JSON = new ObjectMapper();

  private Assignment() {}

  static List<Map<String, String>> spread(
      List<DatasetSpec> datasets, int maxTasks, Map<String, String> settings) {
    int tasks = Math.min(maxTasks, datasets.size());
    List<Map<String, String>> configs = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      Map<String, List<String>> own = new TreeMap<>();
      for (int i = task; i < datasets.size(); i += tasks) {
        TableName table = datasets.get(i).table();
        own.put(datasets.get(i).name(), List.of(table.db(), table.table()));
      }
      Map<String, String> config = new HashMap<>(settings);
      config.put(SETTING, JSON.valueToTree(own).toString());
      configs.add(config);
    }
    return configs;
  }

  static List<DatasetSpec> read(SourceConfig config) {
    Map<String, ViewSpec> views =
        config.views().stream().collect(Collectors.toMap(ViewSpec::name, view -> view));
    try {
      return JSON
          .readValue(
              String.valueOf(config.originals().get(SETTING)),
              new TypeReference<TreeMap<String, List<String>>>() {})
          .entrySet()
          .stream()
          .map(
              each ->
                  new DatasetSpec(
                      each.getKey(),
                      new TableName(each.getValue().get(0), each.getValue().get(1)),
                      views.get(each.getKey())))
          .toList();
    } catch (JsonProcessingException e) {
      throw new ConnectException(SETTING + " is for the connector to set; remove it", e);
    }
  }
}
