package io.distributary.protocol;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which rows an {@code update} or {@code delete} touches. */
public sealed interface Condition {
  /** {@code "where": {}}. */
  Condition EVERY_ROW = new EveryRow();

  /** How a column is compared. */
  enum Operator {
    EQ,
    NE,
    GT,
    GTE,
    LT,
    LTE,
    LIKE,
    IN,
    BETWEEN
  }

  /** Stands only at the top of a tree. */
  record EveryRow() implements Condition {}

  /** All of the parts hold. */
  record And(List<Condition> parts) implements Condition {}

  /** One of the parts holds. */
  record Or(List<Condition> parts) implements Condition {}

  /** The part does not hold. */
  record Not(Condition part) implements Condition {}

  /**
   * {@code in} has any number of operands, {@code between} two, the rest one. Only {@code eq} and
   * {@code ne} can have a null.
   */
  record Comparison(Operator operator, String column, List<Value> operands) implements Condition {}

  static Condition and(Condition... parts) {
    return new And(List.of(parts));
  }

  static Condition or(Condition... parts) {
    return new Or(List.of(parts));
  }

  static Condition not(Condition part) {
    return new Not(part);
  }

  static Condition eq(String column, @Nullable Object value) {
    return compare(Operator.EQ, column, Value.of(value));
  }

  static Condition ne(String column, @Nullable Object value) {
    return compare(Operator.NE, column, Value.of(value));
  }

  static Condition gt(String column, Object value) {
    return compare(Operator.GT, column, Value.of(value));
  }

  static Condition gte(String column, Object value) {
    return compare(Operator.GTE, column, Value.of(value));
  }

  static Condition lt(String column, Object value) {
    return compare(Operator.LT, column, Value.of(value));
  }

  static Condition lte(String column, Object value) {
    return compare(Operator.LTE, column, Value.of(value));
  }

  static Condition like(String column, String pattern) {
    return compare(Operator.LIKE, column, Value.of(pattern));
  }

  static Condition in(String column, Collection<?> values) {
    return new Comparison(Operator.IN, column, values.stream().map(Value::of).toList());
  }

  static Condition between(String column, Object low, Object high) {
    return compare(Operator.BETWEEN, column, Value.of(low), Value.of(high));
  }

  private static Condition compare(Operator operator, String column, Value... operands) {
    return new Comparison(operator, column, Arrays.asList(operands));
  }
}
