package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One shard's rows as the dataset's: with NULL for the columns that it lacks, and with its name.
 */
public final class ShardRowEncoder implements RowEncoder {
  private final Union union;
  private final Message schema;
  private final String shard;
  private final RowEncoder alone;
  private final RowEncoder inUnion;

  /** For each of the shard's columns, its place in the union. */
  private final int[] places;

  /** -1 if no column has the shard's name. */
  private final int shardPlace;

  /** What all shards publish. {@code shardColumn} is empty, or the last of the key. */
  public record Union(
      TableName location,
      List<Column> columns,
      List<String> key,
      String shardColumn,
      TableDefinition definition) {
    int placeOf(String name) {
      return IntStream.range(0, columns.size())
          .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
          .findFirst()
          .orElse(-1);
    }

    /** {@code written} stand in the places of the columns. */
    RowEncoder encoder(List<Column> written) {
      return new TableRowEncoder(
          location,
          written,
          key.stream().map(name -> written.get(placeOf(name))).toList(),
          definition);
    }
  }

  /** {@code alone} is the format that the shard would have as a dataset of its own. */
  public ShardRowEncoder(Union union, String shard, RowEncoder alone) {
    this.union = union;
    this.schema = union.encoder(union.columns()).schema();
    this.shard = shard;
    this.alone = alone;
    this.places =
        alone.columns().stream().mapToInt(column -> union.placeOf(column.name())).toArray();
    this.shardPlace = union.placeOf(union.shardColumn());
    List<Column> written = new ArrayList<>();
    union.columns().forEach(column -> written.add(Column.of(column.name(), column.type(), true)));
    for (int i = 0; i < places.length; i++) {
      Column own = alone.columns().get(i);
      // Its cells come as its own character set and members have them.
      if (isOfSameKind(own)) {
        written.set(places[i], own.selectedAs(written.get(places[i]).name()));
      }
    }
    this.inUnion = union.encoder(written);
  }

  @Override
  public List<Column> columns() {
    return alone.columns();
  }

  @Override
  public String expression(Column column) {
    if (isOfSameKind(column)) {
      return alone.expression(column);
    }
    ColumnType type = unionTypeOf(column);
    return type.family() == ColumnType.Family.DATETIME
        ? "CAST(" + column.quoted() + " AS " + type.sql() + ")"
        : ColumnReader.expression(column.type(), column.quoted());
  }

  @Override
  public Message schema() {
    return schema;
  }

  @Override
  public EncodedRow put(byte[][] cells) {
    byte[][] all = new byte[union.columns().size()][];
    for (int i = 0; i < places.length; i++) {
      all[places[i]] = cells[i];
    }
    if (shardPlace >= 0) {
      all[shardPlace] = shard.getBytes(UTF_8);
    }
    return inUnion.put(all);
  }

  @Override
  public EncodedRow delete(List<String> key) {
    return inUnion.delete(shardPlace < 0 ? key : ShardSet.inShard(shard, key));
  }

  private boolean isOfSameKind(Column own) {
    return own.type().family() == unionTypeOf(own).family();
  }

  private ColumnType unionTypeOf(Column own) {
    return union.columns().get(union.placeOf(own.name())).type();
  }
}
