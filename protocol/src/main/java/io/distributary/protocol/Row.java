package io.distributary.protocol;

import java.io.ByteArrayOutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object with distinct field names: its text as one slice, and each field's as another. */
public final class Row implements Entity {
  private final Value json;
  private final List<String> names;
  private final List<Value> values;
  private final @Nullable Row exact;

  Row(Value json, List<String> names, List<Value> values) {
    this(json, names, values, null);
  }

  private Row(Value json, List<String> names, List<Value> values, @Nullable Row exact) {
    this.exact = exact;
    this.json = json;
    this.names = names;
    this.values = values;
  }

  /** The values are any that {@link Value#of} takes. */
  public static Row of(Map<String, ?> fields) {
    return Value.of(fields).row();
  }

  /** From distinct names and a value for each. Both lists are kept, so they must not change. */
  public static Row of(List<String> names, List<Value> values) {
    ByteArrayOutputStream json = new ByteArrayOutputStream(32 * names.size() + 2);
    json.write('{');
    for (int i = 0; i < names.size(); i++) {
      if (i > 0) {
        json.write(',');
      }
      Value value = values.get(i);
      json.writeBytes(JsonOutput.write(names.get(i)));
      json.write(':');
      json.write(value.array(), value.offset(), value.length());
    }
    json.write('}');
    return new Row(new Value(json.toByteArray(), 0, json.size()), names, values);
  }

  /**
   * A dataset's {@code meta.exact}, or null: by column, what the source holds where the field
   * cannot say it. Entries for fields that this row lacks do not count.
   */
  public @Nullable Row exact() {
    return exact;
  }

  public Row withExact(@Nullable Row other) {
    return new Row(json, names, values, other);
  }

  /** The object as it was written, which may be over several lines. */
  public Value json() {
    return json;
  }

  /**
   * The field names, in order. Rows of one shape from one decoder mostly share the same list, so
   * {@code ==} is a cheap first test of whether work done for the last row still holds.
   */
  public List<String> names() {
    return names;
  }

  public int size() {
    return names.size();
  }

  public Value value(int index) {
    return values.get(index);
  }

  /**
   * A byte of a value's JSON text, which must be longer than {@code offset}. It is far cheaper than
   * {@link #value}, which has to find the value's end.
   */
  public byte byteAt(int index, int offset) {
    if (values instanceof Slices slices) {
      return slices.byteAt(index, offset);
    }
    Value value = values.get(index);
    return value.array()[value.offset() + offset];
  }

  public @Nullable Value get(String name) {
    int index = names.indexOf(name);
    return index < 0 ? null : values.get(index);
  }

  /** The fields in order, in a map that the caller may change. */
  public Map<String, Value> toMap() {
    Map<String, Value> fields = new LinkedHashMap<>();
    for (int i = 0; i < size(); i++) {
      fields.put(names.get(i), values.get(i));
    }
    return fields;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row that && names.equals(that.names) && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return 31 * names.hashCode() + values.hashCode();
  }

  @Override
  public String toString() {
    return json.json();
  }
}
