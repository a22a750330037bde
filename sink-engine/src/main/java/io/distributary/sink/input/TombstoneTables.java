package io.distributary.sink.input;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.config.TargetFormat;
import io.distributary.sink.input.PayloadReader.Payload;
import io.distributary.sink.input.TableMappers.RowWriter;
import io.distributary.sink.input.TableMappers.TableInput;
import io.distributary.sink.state.SourceLocation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds the table of one of Debezium's tombstones, which has only a key. A tombstone follows its
 * delete event, unless compaction has removed that or the task started between the two. Then the
 * table is that of other events whose keys have the same label, or the one that the label spells.
 */
final class TombstoneTables {
  /** Debezium's table router adds this field to keys. By default it holds the original topic. */
  static final String TABLE_IDENTIFIER = "__dbz__physicalTableIdentifier";

  private static final String KEY_SCHEMA_SUFFIX = ".Key";
  private static final Pattern PREFIX_DB_TABLE = Pattern.compile(".*\\.([^.]+)\\.([^.]+)");
  private static final int MOST_LABELS = 4096;

  /** The most that a key says of its table: an identifier, else a schema's name, else nothing. */
  private record KeyLabel(String topic, @Nullable String identifier, String schemaName) {
    static KeyLabel of(SinkRecord record, Payload key) {
      Row fields = key.data().row();
      Value identifier = fields == null ? null : fields.get(TABLE_IDENTIFIER);
      DataType type = key.type();
      return new KeyLabel(
          record.originalTopic(),
          identifier == null ? null : identifier.text(),
          type == null ? "" : type.name);
    }

    String name() {
      if (identifier != null) {
        return identifier;
      }
      return schemaName.endsWith(KEY_SCHEMA_SUFFIX)
          ? schemaName.substring(0, schemaName.length() - KEY_SCHEMA_SUFFIX.length())
          : topic;
    }
  }

  private record DeleteEvent(Value key, TableInput table) {}

  private final TargetFormat targetFormat;
  private final Map<KeyLabel, TableInput> tables = new HashMap<>();
  private final Set<KeyLabel> ambiguous = new HashSet<>();
  private final Map<TopicPartition, DeleteEvent> deletesAwaitingTombstones = new HashMap<>();

  TombstoneTables(TargetFormat targetFormat) {
    this.targetFormat = targetFormat;
  }

  void noteEvent(SinkRecord record, Payload key, TableInput table, boolean isDelete) {
    KeyLabel label = KeyLabel.of(record, key);
    TableInput earlier = tables.put(label, table);
    if (earlier != null && !shareTarget(earlier, table) && ambiguous.size() < MOST_LABELS) {
      ambiguous.add(label);
    }
    if (tables.size() > MOST_LABELS) {
      tables.clear();
    }
    if (isDelete) {
      deletesAwaitingTombstones.put(
          partitionOf(record), new DeleteEvent(key.data().value(), table));
    }
  }

  TableInput of(SinkRecord tombstone, Payload key) {
    DeleteEvent delete = deletesAwaitingTombstones.remove(partitionOf(tombstone));
    KeyLabel label = KeyLabel.of(tombstone, key);
    if (delete != null && delete.key.equals(key.data().value())) {
      return delete.table;
    }
    // A full set takes no more labels, so any may be missing from it.
    if (ambiguous.contains(label) || ambiguous.size() == MOST_LABELS) {
      throw unknownTable("this tombstone's key does not say which of the topic's tables it is for");
    }
    TableInput known = tables.get(label);
    if (known != null) {
      return known;
    }
    Matcher name = PREFIX_DB_TABLE.matcher(label.name());
    if (!name.matches()) {
      throw unknownTable("neither this tombstone's key nor its topic names a table");
    }
    Location.MySql table = new Location.MySql(name.group(1), name.group(2), null);
    return new TableInput(tombstone.topic(), table, key.type(), RowWriter.DEBEZIUM_FOR_MYSQL);
  }

  private boolean shareTarget(TableInput one, TableInput other) {
    return one.table().equals(other.table())
        || ((merges(one) || merges(other)) && targetOf(one).equals(targetOf(other)));
  }

  private boolean merges(TableInput input) {
    return targetFormat.merges(SourceLocation.of(input.table()));
  }

  private String targetOf(TableInput input) {
    return targetFormat.name(input.table().db(), input.table().table(), input.topic());
  }

  private static TopicPartition partitionOf(SinkRecord record) {
    return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
  }

  private static BadRecordException unknownTable(String why) {
    return new BadRecordException(
        why
            + "; on the Debezium connector, set tombstones.on.delete=false, or keep its defaults for"
            + " key.converter.schemas.enable and for the table router's key.* settings");
  }
}
