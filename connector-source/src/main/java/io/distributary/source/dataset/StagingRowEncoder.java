package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.MessageEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;

/** Rows of a staging table, as the Redis keys or documents that they stand for. */
public final class StagingRowEncoder implements RowEncoder {
  private final Staging staging;
  private final String index;
  private final List<Column> columns;
  private final Entity schema;
  private final MessageDecoder decoder = new MessageDecoder();

  public StagingRowEncoder(Staging staging, TableDescription table, Connection connection)
      throws SQLException {
    this.staging = staging;
    this.index = table.name().table();
    this.columns = staging.columns().stream().map(name -> column(table, name)).toList();
    this.schema = staging.schema(connection, table.name().db());
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public Message schema() {
    return new Message(staging.location(index, null), Action.SCHEMA, schema);
  }

  @Override
  public EncodedRow put(byte[][] cells) {
    try {
      return encode(staging.message(index, Arrays.asList(cells)));
    } catch (BadRecordException e) {
      throw e;
    } catch (RuntimeException mayQuoteAValue) {
      throw new BadRecordException(
          "a column of the staging table is NULL or holds the wrong kind of value");
    }
  }

  @Override
  public EncodedRow delete(List<String> key) {
    return encode(new Message(staging.location(index, key.get(0)), Action.DELETE, Entity.NONE));
  }

  /** Anyone can edit a staging table, so the message is checked as a sink would check it. */
  private EncodedRow encode(Message message) {
    byte[] encoded = MessageEncoder.encode(message);
    decoder.decode(encoded);
    return new EncodedRow(
        Objects.requireNonNull(message.location().rowId()).getBytes(UTF_8), encoded);
  }

  private static Column column(TableDescription table, String name) {
    return table
        .column(name)
        .orElseThrow(
            () ->
                new ConnectException(
                    "The staging table "
                        + table.name()
                        + " lacks the column "
                        + name
                        + "; add it again"));
  }
}
