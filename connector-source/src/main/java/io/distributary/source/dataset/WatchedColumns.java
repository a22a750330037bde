package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of a table, and what their values in a changed row mean for a dataset.
 *
 * @param used an update counts only if it changes one of these; empty if any update counts
 */
public record WatchedColumns(
    TableDescription table, List<Column> columns, On on, Effect effect, List<Column> used) {
  public WatchedColumns(TableDescription table, List<Column> columns, On on, Effect effect) {
    this(table, columns, on, effect, List.of());
  }

  /** The row changes that count. */
  public enum On {
    /** Any insert, update or delete; the values before and after. */
    ANY_CHANGE,
    DELETE,
    /** An update of the watched columns; the values before and after. */
    NEW_VALUE
  }

  /** What the values lead to. */
  public sealed interface Effect {}

  /**
   * They are the dataset's key.
   *
   * @param byLoggedKey if a minimal row image can lack them, the watch that finds them by what it
   *     has
   * @param shard see {@link WatchedColumns#shard}
   */
  public record Keys(@Nullable WatchedColumns byLoggedKey, String shard) implements Effect {
    public Keys() {
      this(null, "");
    }
  }

  /** They name one of the dataset's {@link RowGroups}. Only here is NULL a value. */
  public record Groups(String shard) implements Effect {}

  /** The keys are those of the root rows that join a row of {@code path} with these values. */
  public record Lookup(JoinPath path, List<Column> columns) implements Effect {}

  /** The keys cannot be named. */
  public record Doubt(String reason) implements Effect {}

  public WatchedColumns using(List<Column> usedColumns) {
    return new WatchedColumns(table, columns, on, effect, usedColumns);
  }

  public boolean uses(String column) {
    return used.isEmpty() || used.stream().anyMatch(each -> each.name().equalsIgnoreCase(column));
  }

  /** Whether the table is watched for what cascades from it, not because the dataset reads it. */
  public boolean isOnParent() {
    return on != On.ANY_CHANGE;
  }

  /** The shard's name if it must follow the values to make a dirty key; else empty. */
  public String shard() {
    if (effect instanceof Groups groups) {
      return groups.shard();
    }
    return effect instanceof Keys keys ? keys.shard() : "";
  }

  public boolean namesGroups() {
    return effect instanceof Groups;
  }

  /** See {@link Keys#byLoggedKey}. */
  public @Nullable WatchedColumns byLoggedKey() {
    return effect instanceof Keys keys && !isOnParent() ? keys.byLoggedKey() : null;
  }

  /** Whether it is this watch that the other's values were captured for. */
  public boolean accepts(WatchedColumns other) {
    WatchedColumns byLoggedKey = byLoggedKey();
    return other.isLike(this) || (byLoggedKey != null && other.isLike(byLoggedKey));
  }

  /** Whether values that were captured for the other watch can be used for this one. */
  private boolean isLike(WatchedColumns other) {
    return equals(other)
        || (columns.size() == other.columns.size()
            && IntStream.range(0, columns.size())
                .allMatch(i -> columns.get(i).isStoredLike(other.columns.get(i)))
            && id().equals(other.id()));
  }

  /** Names this watch in the change table. */
  public String id() {
    String target =
        effect instanceof Lookup lookup
            ? lookup.path().from() + Column.names(lookup.columns())
            : effect.getClass().getSimpleName() + shard();
    return Digest.of(table.name(), Column.names(columns), on, target);
  }
}
