package io.distributary.source.capture.cascade;

import io.distributary.source.capture.Changes;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row event, in the table's {@link LinkedTable#columns}. An insert has no {@code before}. */
public record RowChange(LinkedTable table, @Nullable RowValues before, @Nullable RowValues after) {
  public Stream<RowValues> images() {
    return Stream.of(Optional.ofNullable(before), Optional.ofNullable(after))
        .flatMap(Optional::stream);
  }

  /** Roughly the memory that it takes. */
  public long bytes() {
    return (before == null ? 0 : Changes.bytesOf(before.values()))
        + (after == null ? 0 : Changes.bytesOf(after.values()));
  }

  public RowChange map(LinkedTable to, UnaryOperator<RowValues> conversion) {
    return new RowChange(
        to,
        before == null ? null : conversion.apply(before),
        after == null ? null : conversion.apply(after));
  }
}
