package io.distributary.mysql.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Which schema each partition of each dataset has reached in one table. Only the holder of the
 * table's DDL lock changes it.
 */
public final class FollowedSchemas {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * The stored format.
   *
   * @param columns the names of the table's columns that came from a schema
   * @param schemas by their digests
   * @param datasets each one's partitions, by number
   * @param fitted a digest of all that the last DDL depended on and left, if nothing is left to do
   */
  private record Document(
      int v,
      Set<String> columns,
      Map<String, StoredSchema> schemas,
      Map<String, Map<Integer, Stage>> datasets,
      String fitted) {}

  private record StoredSchema(
      List<Entity.Column> columns, List<String> key, @Nullable String definition) {}

  /** {@code schema} is a digest. */
  private record Stage(String schema, boolean filling) {}

  private final StateTable state;
  private final TableName table;
  private final Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, StoredSchema> schemas = new TreeMap<>();
  private final Map<String, Map<Integer, Stage>> datasets = new TreeMap<>();
  private String fitted = "";
  private String saved = "";

  /** As for a table that has just been created. */
  public FollowedSchemas(StateTable state, TableName table) {
    this.state = state;
    this.table = table;
  }

  public static FollowedSchemas read(
      ReplicaConnection connection, StateTable state, TableName table) throws SQLException {
    FollowedSchemas followed = new FollowedSchemas(state, table);
    StateDocument stored =
        state.read(connection, List.of(table.quoted()), StateTable.Lock.NONE).get(table.quoted());
    if (stored != null) {
      Document document = parse(stored.json());
      followed.columns.addAll(document.columns());
      followed.schemas.putAll(document.schemas());
      followed.datasets.putAll(document.datasets());
      followed.fitted = document.fitted();
      followed.saved = stored.json();
    }
    return followed;
  }

  public void save(ReplicaConnection connection) throws SQLException {
    List<String> inUse =
        datasets.values().stream()
            .flatMap(its -> its.values().stream())
            .map(Stage::schema)
            .toList();
    schemas.keySet().retainAll(Set.copyOf(inUse));
    String json = Value.of(new Document(VERSION, columns, schemas, datasets, fitted)).json();
    if (!json.equals(saved)) {
      state.ensureExists(connection);
      state.overwrite(
          connection, List.of(new StateChange(table.quoted(), null, new StateDocument(0, json))));
      saved = json;
    }
  }

  public boolean isEmpty() {
    return datasets.isEmpty();
  }

  public Optional<Entity.TableSchema> schemaOf(DatasetPartition partition) {
    return Optional.ofNullable(stagesOf(partition.dataset()).get(partition.number()))
        .map(stage -> schemas.get(stage.schema()))
        .map(
            stored ->
                new Entity.TableSchema(
                    stored.columns(),
                    stored.key(),
                    stored.definition() == null
                        ? null
                        : Value.parse(stored.definition().getBytes(UTF_8))));
  }

  /** Returns a digest of the schema. */
  public String reach(DatasetPartition partition, Entity.TableSchema schema, boolean filling) {
    Value definition = schema.definition();
    StoredSchema stored =
        new StoredSchema(
            schema.columns(), schema.key(), definition == null ? null : definition.json());
    String digest = digestOf(Value.of(stored).json());
    schemas.put(digest, stored);
    datasets
        .computeIfAbsent(idOf(partition.dataset()), any -> new TreeMap<>())
        .put(partition.number(), new Stage(digest, filling));
    schema.columns().forEach(column -> columns.add(column.name()));
    return digest;
  }

  public boolean haveAllReached(Dataset dataset, String schema) {
    return areAll(dataset, stage -> stage.schema().equals(schema));
  }

  public boolean areAllFilled(Dataset dataset) {
    return areAll(dataset, stage -> !stage.filling());
  }

  public boolean cameFromSource(String column) {
    return columns.contains(column);
  }

  /**
   * For when the table is this dataset's alone, and has no other columns of a schema than these.
   */
  public void keepOnly(Dataset dataset, Collection<String> names) {
    datasets.keySet().retainAll(Set.of(idOf(dataset)));
    columns.clear();
    columns.addAll(names);
  }

  public boolean isFitted(Object... circumstances) {
    return fitted.equals(digestOf(List.of(circumstances).toString()));
  }

  public void noteFitted(Object... circumstances) {
    fitted = digestOf(List.of(circumstances).toString());
  }

  private boolean areAll(Dataset dataset, Predicate<Stage> test) {
    Map<Integer, Stage> stages = stagesOf(dataset);
    return dataset.partitions() > 0
        && IntStream.range(0, dataset.partitions())
            .mapToObj(stages::get)
            .allMatch(stage -> stage != null && test.test(stage));
  }

  private Map<Integer, Stage> stagesOf(Dataset dataset) {
    return datasets.getOrDefault(idOf(dataset), Map.of());
  }

  private static String idOf(Dataset dataset) {
    return Objects.requireNonNullElse(dataset.identity(), dataset.name());
  }

  private static String digestOf(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  private static Document parse(String json) {
    try {
      Document document = JSON.readValue(json, Document.class);
      if (document.v() == VERSION) {
        return document;
      }
    } catch (JsonProcessingException ofALaterFormat) {
      // Refused below.
    }
    throw new ConnectException("The replica's state has a later format; upgrade Distributary");
  }
}
