package io.distributary.mysql.write;

import io.distributary.mysql.session.StatementForm;
import io.distributary.mysql.value.StoredText;
import io.distributary.sink.store.Write;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A write, bound and ready to send. It is applied wholly or not at all.
 *
 * @param rows the parameters of each repeat of the form
 */
record WriteStep(Write write, StatementForm form, List<@Nullable Object[]> rows) {
  // A parameter's type, length and null bit, or the whole of a number.
  private static final int PARAMETER_OVERHEAD = 12;

  static WriteStep of(Write write, StatementForm form, @Nullable Object[] row) {
    return new WriteStep(write, form, Collections.singletonList(row));
  }

  /** As {@link #of}, for a row that may hold {@link StoredText}. */
  static WriteStep withStoredText(Write write, StatementForm form, @Nullable Object[] row) {
    Map<Integer, String> placeholders = new HashMap<>();
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof StoredText text) {
        placeholders.put(i, text.placeholder());
        row[i] = text.parameter();
      }
    }
    return of(write, placeholders.isEmpty() ? form : form.withPlaceholders(placeholders), row);
  }

  /** At least what the parameters take in a packet. */
  static long bytes(@Nullable Object[] row) {
    long bytes = (long) PARAMETER_OVERHEAD * row.length;
    for (Object parameter : row) {
      if (parameter instanceof byte[] text) {
        bytes += text.length;
      } else if (parameter instanceof BigDecimal number) {
        bytes += number.precision() + Math.abs(number.scale());
      }
    }
    return bytes;
  }
}
