package io.distributary.protocol;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message's data. {@code put}, {@code patch} and {@code hset} carry a {@link Row}. */
public sealed interface Entity
    permits Row,
        Entity.None,
        Entity.TableSchema,
        Entity.IndexSchema,
        Entity.Rows,
        Entity.Update,
        Entity.Where,
        Entity.Template,
        Entity.Text,
        Entity.FieldNames,
        Entity.Members,
        Entity.SnapshotBegin,
        Entity.Heartbeat {
  Entity NONE = new None();

  /** Of {@code delete} by key, {@code expire}, {@code snapshot.end} and a Redis {@code schema}. */
  record None() implements Entity {}

  /**
   * Of {@code schema}. Each key column is spelled as in {@code columns}.
   *
   * @param definition the rest of a dataset's table definition, which travels in {@code meta}. It
   *     may tell of more columns than {@code columns} has, and those do not count
   */
  record TableSchema(List<Column> columns, List<String> key, @JsonIgnore @Nullable Value definition)
      implements Entity {
    public TableSchema(List<Column> columns, List<String> key) {
      this(columns, key, null);
    }
  }

  /** A column of a schema. Its type is the producer's text, to be parsed before it reaches SQL. */
  record Column(String name, String type, boolean nullable) {}

  /** Of {@code schema} at an index. Both are JSON objects. */
  record IndexSchema(@Nullable Value mappings, @Nullable Value settings) implements Entity {}

  /** Of {@code insert} and {@code replace}: the cells of all rows, one row after another. */
  record Rows(List<String> columns, List<Value> cells) implements Entity {
    public int count() {
      return cells.size() / columns.size();
    }

    public List<Value> row(int index) {
      return cells.subList(index * columns.size(), (index + 1) * columns.size());
    }
  }

  /** Of {@code update}. */
  record Update(Row set, Condition where) implements Entity {}

  /** Of {@code delete} without a key. */
  record Where(Condition condition) implements Entity {}

  /** Of {@code sql}. */
  record Template(String sql, List<Value> params) implements Entity {}

  /** Of {@code set}. Redis stores the value's {@link Value#text}; it is never null. */
  record Text(Value value) implements Entity {}

  /** Of {@code hdel}. */
  record FieldNames(List<String> names) implements Entity {}

  /**
   * Of {@code sadd}, {@code srem}, {@code zadd} and {@code zrem}.
   *
   * @param scores by member; 0 in all but {@code zadd}
   * @param replaces whether the key is to have only these, whatever it held
   */
  record Members(Map<String, Double> scores, boolean replaces) implements Entity {
    /** From an object of scores, or else an array of members. Throws BadRecordException. */
    public static Members of(Value members, boolean hasScores, boolean replaces) {
      return new Members(
          hasScores ? MembersReader.scores(members) : MembersReader.names(members), replaces);
    }
  }

  /** Of {@code snapshot.begin}. {@code server} identifies the source's server, or is empty. */
  record SnapshotBegin(long generation, int partitions, String server) implements Entity {}

  /** Of {@code heartbeat}. */
  record Heartbeat(long generation) implements Entity {}
}
