package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.List;

/**
 * Steps through an object that may have only known fields, each once. It expects the order that it
 * saw last, which lets the parser compare a name instead of looking it up.
 */
final class FieldOrder {
  static final int END = -1;

  private final String owner;
  private final List<String> known;
  private final SerializedString[] spellings;
  private final int[] lastOrder;

  FieldOrder(String owner, List<String> known) {
    this.owner = owner;
    this.known = known;
    this.spellings = known.stream().map(SerializedString::new).toArray(SerializedString[]::new);
    this.lastOrder = new int[known.size() + 1];
  }

  /** The next field's place among the known ones. {@code seen} has a bit for each before it. */
  int next(Json in, int seen) throws IOException {
    int position = Integer.bitCount(seen);
    if (!in.parser.nextFieldName(spellings[lastOrder[position]])) {
      if (in.parser.currentToken() != JsonToken.FIELD_NAME) {
        return END;
      }
      String name = in.parser.currentName();
      if (!known.contains(name)) {
        throw Fields.unknown(owner, name, known);
      }
      lastOrder[position] = known.indexOf(name);
    }
    int field = lastOrder[position];
    if ((seen & 1 << field) != 0) {
      throw new BadRecordException(owner + " repeats the field " + quote(known.get(field)));
    }
    return field;
  }
}
