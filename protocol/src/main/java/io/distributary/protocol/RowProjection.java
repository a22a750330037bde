package io.distributary.protocol;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Takes some fields out of rows that all have the same names. */
public final class RowProjection {
  private final int[] kept;
  private final List<String> names;
  private final byte[][] spellings;

  public RowProjection(List<String> allNames, Predicate<String> keeps) {
    this.kept =
        IntStream.range(0, allNames.size()).filter(i -> keeps.test(allNames.get(i))).toArray();
    this.names = Arrays.stream(kept).mapToObj(allNames::get).toList();
    this.spellings = names.stream().map(JsonOutput::write).toArray(byte[][]::new);
  }

  /** The row itself if all its fields are kept. */
  public Row apply(Row row) {
    if (kept.length == row.size()) {
      return row;
    }
    Value[] values = new Value[kept.length];
    int length = kept.length == 0 ? 2 : 1;
    for (int i = 0; i < kept.length; i++) {
      values[i] = row.value(kept[i]);
      length += spellings[i].length + values[i].length() + 2;
    }
    byte[] json = new byte[length];
    Slices slices = new Slices(json, kept.length);
    int at = 1;
    for (int i = 0; i < kept.length; i++) {
      System.arraycopy(spellings[i], 0, json, at, spellings[i].length);
      at += spellings[i].length;
      json[at++] = ':';
      System.arraycopy(values[i].array(), values[i].offset(), json, at, values[i].length());
      slices.addBounds(at, at + values[i].length());
      at += values[i].length();
      json[at++] = ',';
    }
    json[0] = '{';
    json[length - 1] = '}';
    return new Row(new Value(json, 0, length), names, slices).withExact(row.exact());
  }
}
