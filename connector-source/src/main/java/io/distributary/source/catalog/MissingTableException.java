package io.distributary.source.catalog;

import io.distributary.jdbc.TableName;
import org.apache.kafka.connect.errors.ConnectException;

/** A table that a dataset needs is missing. A migration may bring it back in a moment. */
public final class MissingTableException extends ConnectException {
  private static final long serialVersionUID = 1L;

  MissingTableException(String pattern) {
    super(
        pattern
            + " matches no table that connection.user may see and tables.exclude leaves in; * stands for any characters, as in orders_*");
  }

  MissingTableException(TableName table) {
    super(
        "the table "
            + table
            + " is missing, or connection.user lacks SELECT on it;"
            + " check its name or grant that");
  }
}
