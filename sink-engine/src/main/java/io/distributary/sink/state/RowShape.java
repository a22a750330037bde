package io.distributary.sink.state;

import io.distributary.sink.store.Target;

/**
 * What the settings made of one writer's rows when it wrote them. It is a document of its own, so
 * that a release that knows no shapes still reads the target's state. The field names are a stored
 * format.
 *
 * @param form the store's, such as hashes or JSON strings
 * @param options the store's, and the choice of columns; empty for the defaults
 */
public record RowShape(String form, String options) implements StoredState {
  public static final RowShape PLAIN = new RowShape("", "");

  public static String id(String connector, SourceLocation source, Target target) {
    return String.join("/", "shape", connector, source.db(), source.table(), target.toString());
  }
}
