package io.distributary.redis.layout;

import static io.distributary.protocol.BadRecordException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.Spelling;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Key;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.config.RowSettings;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.sink.store.Write;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** What one target's rows and texts look like in Redis. */
public final class RowFormat {
  private static final Double UNSCORED = 0.0;

  private final KeyLayout layout;
  private final RowSettings settings;
  private List<String> lastNames = List.of();
  private List<byte[]> lastEncodedNames = List.of();
  private List<String> scoredNames = List.of();
  private int scoreIndex = -1;

  RowFormat(KeyLayout layout, RowSettings settings) {
    this.layout = layout;
    this.settings = settings;
  }

  public KeyLayout layout() {
    return layout;
  }

  boolean writesAs(RowFormat other) {
    return settings.format() == other.settings.format()
        && settings.score().equals(other.settings.score())
        && settings.ttlMs() == other.settings.ttlMs();
  }

  /** Whether the key's earlier state makes no difference to its state afterwards. */
  public boolean replacesKey(Write write) {
    return write.overwrites() && layout.collection() == null;
  }

  /** The write's own, or else that of {@code redis.ttl.ms}. */
  public @Nullable Expiry expiry(Write write, long nowMs) {
    return addsExpiry(write) ? new Expiry.At(nowMs + settings.ttlMs()) : write.expiry();
  }

  public boolean addsExpiry(Write write) {
    return settings.ttlMs() > 0
        && write.expiry() == null
        && switch (write.action()) {
          case PUT, PATCH, SET, HSET, SADD, ZADD -> true;
          default -> false;
        };
  }

  /**
   * For a row that is a member: its score after the write, or null if it is then no member.
   *
   * @throws BadRecordException if it has none that Redis takes
   */
  public @Nullable Double score(Write write) {
    if (!(write.entity() instanceof Row row)) {
      return null;
    }
    if (layout.collection() == ValueFormat.SET) {
      return UNSCORED;
    }
    if (givesScore(row)) {
      return Scores.of(row.value(scoreIndex), settings.score());
    }
    Key key = write.key();
    int inKey = key == null ? -1 : ValueTemplate.indexOf(settings.score(), key.columns().names());
    if (key == null || inKey < 0) {
      throw new BadRecordException("the row " + lacksScore());
    }
    return Scores.of(key.columns().value(inKey), settings.score());
  }

  public boolean givesScore(Row row) {
    if (!row.names().equals(scoredNames)) {
      scoredNames = row.names();
      scoreIndex =
          settings.score().isEmpty() ? -1 : ValueTemplate.indexOf(settings.score(), scoredNames);
    }
    return scoreIndex >= 0;
  }

  /** For a dataset, each of whose rows would otherwise be a bad record. */
  public void requireScoreIn(Entity.TableSchema schema) {
    List<String> names = schema.columns().stream().map(Entity.Column::name).toList();
    if (!settings.score().isEmpty() && ValueTemplate.indexOf(settings.score(), names) < 0) {
      throw settings.refusal(
          RowSettings.SCORE,
          "the dataset %s. The nearest is %s"
              .formatted(lacksScore(), quote(Spelling.nearest(settings.score(), names))));
    }
  }

  private String lacksScore() {
    return "has no column %s for redis.score, or the sink's columns.* settings leave it out"
        .formatted(quote(settings.score()));
  }

  /** The value whose text this overwrite leaves as a string; null if it leaves no string. */
  public @Nullable Value string(Write overwrite) {
    if (overwrite.entity() instanceof Entity.Text text) {
      return text.value();
    }
    return settings.format() == ValueFormat.JSON && overwrite.action() == Action.PUT
        ? ((Row) overwrite.entity()).json()
        : null;
  }

  /** Names and values in turns, as arguments, without the fields that are null. */
  public List<Object> fields(Row row) {
    if (!row.names().equals(lastNames)) {
      lastNames = row.names();
      lastEncodedNames = lastNames.stream().map(name -> name.getBytes(UTF_8)).toList();
    }
    int[] columns = new int[row.size()];
    int count = 0;
    for (int at = 0; at < row.size(); at++) {
      Value value = row.value(at);
      if (!value.isNull()) {
        // Text that Redis cannot be given must be refused before anything is sent.
        var unused = RedisCommand.textOf(value);
        columns[count++] = at;
      }
    }
    return new Fields(row, lastEncodedNames, columns, count);
  }

  /** Makes each argument when it is sent, since a batch's worth would double the batch's heap. */
  private static final class Fields extends AbstractList<Object> implements RandomAccess {
    private final Row row;
    private final List<byte[]> names;
    private final int[] columns;
    private final int count;

    Fields(Row row, List<byte[]> names, int[] columns, int count) {
      this.row = row;
      this.names = names;
      this.columns = columns;
      this.count = count;
    }

    @Override
    public Object get(int index) {
      int column = columns[Objects.checkIndex(index, size()) / 2];
      return index % 2 == 0 ? names.get(column) : RedisCommand.textOf(row.value(column));
    }

    @Override
    public int size() {
      return 2 * count;
    }
  }

  public static List<String> nullFields(Row row) {
    List<String> names = new ArrayList<>();
    for (int at = 0; at < row.size(); at++) {
      if (row.value(at).isNull()) {
        names.add(row.names().get(at));
      }
    }
    return names;
  }
}
