package io.distributary.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.Key;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * How the connector tells each task its datasets. Without a wildcard it lists them. With one it
 * gives each task a {@link Share} of whatever matches, so that a new table changes no task's
 * config.
 */
final class Assignment {
  private static final String LIST = "task.datasets";
  private static final String SHARE = "task.share";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** From this many datasets a task on, their hashes spread them evenly enough. */
  private static final int MOST_DEALT_A_TASK = 16;

  /**
   * One of {@code tasks} parts of all possible datasets.
   *
   * @param dealt go to the tasks in turn. Any other dataset goes by the hash of its name
   */
  record Share(int task, int tasks, List<String> dealt) {
    boolean has(String dataset) {
      int turn = dealt.indexOf(dataset);
      return task == (turn >= 0 ? turn % tasks : Key.partitionOf(dataset.getBytes(UTF_8), tasks));
    }
  }

  private Assignment() {}

  static List<Map<String, String>> spread(
      Supplier<List<DatasetSpec>> present, int maxTasks, Map<String, String> settings) {
    SourceConfig config = new SourceConfig(settings);
    boolean hasWildcard =
        config.names(SourceConfig.TABLES_INCLUDE).stream()
                .anyMatch(pattern -> pattern.contains("*"))
            || config.datasets().values().stream().anyMatch(DatasetSettings::hasWildcard);
    if (!hasWildcard) {
      List<DatasetSpec> datasets = present.get();
      int tasks = Math.min(maxTasks, datasets.size());
      return IntStream.range(0, tasks)
          .mapToObj(task -> with(settings, LIST, listOf(datasets, task, tasks)))
          .toList();
    }
    List<String> names =
        maxTasks == 1 ? List.of() : present.get().stream().map(DatasetSpec::name).toList();
    List<String> dealt = names.size() / maxTasks < MOST_DEALT_A_TASK ? names : List.of();
    return IntStream.range(0, maxTasks)
        .mapToObj(task -> with(settings, SHARE, new Share(task, maxTasks, dealt)))
        .toList();
  }

  /** Empty if the task has a {@link #list} instead. */
  static Optional<Share> share(SourceConfig config) {
    return config.originals().containsKey(SHARE)
        ? Optional.of(read(config, SHARE, new TypeReference<Share>() {}))
        : Optional.empty();
  }

  static List<DatasetSpec> list(SourceConfig config) {
    Map<String, DatasetSettings> settings = config.datasets();
    return read(config, LIST, new TypeReference<TreeMap<String, List<String>>>() {})
        .entrySet()
        .stream()
        .map(
            each ->
                new DatasetSpec(
                    each.getKey(),
                    new TableName(each.getValue().get(0), each.getValue().get(1)),
                    settings.get(each.getKey())))
        .toList();
  }

  private static Map<String, List<String>> listOf(List<DatasetSpec> datasets, int task, int tasks) {
    Map<String, List<String>> own = new TreeMap<>();
    for (int i = task; i < datasets.size(); i += tasks) {
      TableName table = datasets.get(i).table();
      own.put(datasets.get(i).name(), List.of(table.db(), table.table()));
    }
    return own;
  }

  private static Map<String, String> with(Map<String, String> settings, String key, Object value) {
    Map<String, String> config = new HashMap<>(settings);
    config.keySet().removeAll(List.of(LIST, SHARE));
    config.put(key, JSON.valueToTree(value).toString());
    return config;
  }

  private static <T> T read(SourceConfig config, String key, TypeReference<T> type) {
    try {
      return JSON.readValue(String.valueOf(config.originals().get(key)), type);
    } catch (JsonProcessingException e) {
      throw new ConnectException(key + " is for the connector to set; remove it", e);
    }
  }
}
