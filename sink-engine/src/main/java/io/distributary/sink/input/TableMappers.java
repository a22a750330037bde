package io.distributary.sink.input;

import io.distributary.base.Globs;
import io.distributary.protocol.Location;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.TargetColumns;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Keeps a mapper for each table and schema, and chooses its columns' encodings. */
final class TableMappers {
  private static final int MOST_KEPT = 2048;

  /** Who wrote the rows, which settles what a value means where no schema does. */
  enum RowWriter {
    APPLICATION,
    DEBEZIUM_FOR_MYSQL,
    OTHER_DEBEZIUM
  }

  record TableInput(
      String topic, Location.MySql table, @Nullable DataType rowType, RowWriter writer) {}

  private final KnownColumns.Lookup lookup;
  private final SinkConfig config;
  private final Globs verbatim;
  private final Map<TableInput, TableMapper> mappers = new HashMap<>();

  TableMappers(KnownColumns.Lookup lookup, SinkConfig config) {
    this.lookup = lookup;
    this.config = config;
    this.verbatim = config.verbatimColumns();
  }

  @SuppressWarnings("ReferenceEquality") // The lookup keeps its instance until the target changes.
  TableMapper of(TableInput source) {
    TargetColumns target = lookup.of(source.table, source.topic);
    TableMapper mapper = mappers.get(source);
    if (mapper == null || mapper.target() != target) {
      if (mappers.size() == MOST_KEPT) {
        mappers.clear();
      }
      mapper =
          new TableMapper(
              source.table,
              source.rowType,
              target,
              config,
              column -> encoding(column, source, target));
      mappers.put(source, mapper);
    }
    return mapper;
  }

  private Encoding encoding(String column, TableInput source, TargetColumns target) {
    String type = target.types().getOrDefault(column, "");
    if (source.rowType == null) {
      return source.writer == RowWriter.APPLICATION || verbatim.matches(column)
          ? Encoding.UNKNOWN
          : SchemalessEncodings.of(type, source.writer == RowWriter.DEBEZIUM_FOR_MYSQL);
    }
    DataType field = source.rowType.fields.get(column);
    if (field == null) {
      return Encoding.UNKNOWN;
    }
    if (field.type == Schema.Type.BOOLEAN && source.writer == RowWriter.DEBEZIUM_FOR_MYSQL) {
      return new Encoding("bit(1)", Decodings::bits);
    }
    // An unsigned target matters only for Debezium, which writes large values as negative ones.
    // Any other type of the target matters only in a table, since an index's types are coarse.
    boolean targetTypeMatters =
        Encoding.isUnsignedBigint(type) ? source.writer != RowWriter.APPLICATION : target.isTable();
    return SchemaEncodings.of(field, targetTypeMatters ? type : "");
  }
}
