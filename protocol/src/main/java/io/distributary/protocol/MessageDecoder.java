package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.core.JsonToken;
import io.distributary.protocol.Value.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages in one streaming pass. A message points into its bytes, so they must not change
 * afterwards. A decoder remembers the shapes that it has seen, and serves one thread.
 */
public final class MessageDecoder {
  private static final List<String> FIELDS =
      List.of(
          "location",
          "action",
          "entity",
          "origin",
          "v",
          "expire_at",
          "ttl_ms",
          "json_nulls",
          "meta");
  private static final Map<String, Action> ACTIONS =
      Arrays.stream(Action.values()).collect(Collectors.toMap(Action::text, action -> action));

  // As milliseconds these lie before March 1973; as seconds, after 2001.
  private static final long LEAST_IN_SECONDS = 1_000_000_000L;
  private static final long MOST_IN_SECONDS = 100_000_000_000L;

  // Leaves room to add a timestamp, and stays exact in a Redis script's doubles.
  private static final long LATEST_EXPIRY = 1L << 52;

  private final FieldOrder order = new FieldOrder("the message", FIELDS);
  private final LocationReader locations = new LocationReader();
  private final RowReader entities = new RowReader();
  private final RowReader origins = new RowReader();
  private final Json.Reading<Message> reading = this::read;

  /**
   * Reads one record's value.
   *
   * @throws BadRecordException if it is no message
   * @throws LaterVersionException if it says that it is in a later version
   */
  public Message decode(byte[] bytes) {
    try {
      return Json.read(bytes, 0, bytes.length, reading);
    } catch (BadRecordException e) {
      // What is wrong in this version may be right in a later one, and v may come last.
      Value version = field(bytes, bytes.length, "v");
      if (version != null && version.isLong() && version.longValue() > Message.VERSION) {
        throw new LaterVersionException(version.longValue());
      }
      throw e;
    }
  }

  /** The origin of a message that {@link #decode} refused, if that much of it can be read. */
  public static @Nullable Origin originOf(byte[] bytes) {
    Value origin = field(bytes, Math.min(bytes.length, Limits.MESSAGE_BYTES), "origin");
    try {
      return origin == null ? null : origin(Fields.expect("origin", origin, Kind.OBJECT).row());
    } catch (BadRecordException unreadable) {
      return null;
    }
  }

  private static @Nullable Value field(byte[] bytes, int length, String wanted) {
    try {
      return Json.read(
          bytes,
          0,
          length,
          in -> {
            for (String name; (name = in.parser.nextFieldName()) != null; in.skip()) {
              in.parser.nextToken();
              if (name.equals(wanted)) {
                return in.value();
              }
            }
            throw new BadRecordException(wanted + " is missing");
          });
    } catch (BadRecordException unreadable) {
      return null;
    }
  }

  private Message read(Json in) throws IOException {
    if (!in.parser.isExpectedStartObjectToken()) {
      throw new BadRecordException("a message must be a JSON object");
    }
    Origin origin = null;
    Location location = null;
    Action action = null;
    Row entity = null;
    Expiry expiry = null;
    Set<String> jsonNulls = Set.of();
    int seen = 0;
    for (int field; (field = order.next(in, seen)) != FieldOrder.END; ) {
      seen |= 1 << field;
      String name = FIELDS.get(field);
      boolean isNull = in.parser.nextToken() == JsonToken.VALUE_NULL;
      if (isNull && !name.equals("expire_at")) {
        continue;
      }
      switch (name) {
        case "location" -> location = locations.read(in);
        case "action" -> action = action(in);
        case "entity" -> entity = object(name, entities, in);
        case "origin" -> origin = origin(object(name, origins, in));
        case "v" -> checkVersion(Fields.count(name, in.value()));
        case "expire_at", "ttl_ms" -> expiry = expiry(name, in.value(), expiry);
        case "json_nulls" -> jsonNulls = Set.copyOf(Fields.names(name, in.value()));
        default -> in.skip();
      }
    }
    in.expectEnd();
    if (location == null || action == null) {
      throw new BadRecordException((location == null ? "location" : "action") + " is missing");
    }
    checkCompanions(action, origin, expiry);
    return new Message(
        origin, location, action, EntityReader.read(location, action, entity), expiry, jsonNulls);
  }

  private static Row object(String name, RowReader reader, Json in) throws IOException {
    if (!in.parser.isExpectedStartObjectToken()) {
      Fields.expect(name, in.value(), Kind.OBJECT);
    }
    return reader.read(in);
  }

  private static Action action(Json in) throws IOException {
    if (in.parser.currentToken() != JsonToken.VALUE_STRING) {
      Fields.expect("action", in.value(), Kind.STRING);
    }
    String text = in.parser.getText();
    Action action = ACTIONS.get(Fields.keyword(text));
    if (action == null) {
      throw new BadRecordException(
          "unknown action "
              + quote(text)
              + Arrays.stream(Action.values())
                  .filter(known -> !known.isControl())
                  .map(Action::text)
                  .collect(Collectors.joining(", ", "; use one of ", "")));
    }
    return action;
  }

  private static Origin origin(Row row) {
    Fields fields = new Fields("origin", row, "dataset", "epoch", "seq", "snapshot", "ts");
    return new Origin(
        fields.name("dataset"),
        fields.count("epoch"),
        fields.count("seq"),
        fields.optional("snapshot") == null ? Origin.NONE : fields.count("snapshot"),
        fields.optional("ts") == null ? Origin.NONE : fields.count("ts"));
  }

  private static void checkVersion(long version) {
    if (version > Message.VERSION) {
      throw new LaterVersionException(version);
    }
    if (version == 0) {
      throw new BadRecordException("v is 0; versions start at 1");
    }
  }

  private static Expiry expiry(String name, Value value, @Nullable Expiry earlier) {
    if (earlier != null) {
      throw new BadRecordException("give expire_at or ttl_ms, not both");
    }
    if (value.isNull()) {
      return Expiry.NEVER;
    }
    long ms = Fields.count(name, value);
    if (ms > LATEST_EXPIRY) {
      throw new BadRecordException(name + " is too far ahead; it is in milliseconds");
    }
    if (name.equals("ttl_ms")) {
      return new Expiry.After(ms);
    }
    if (ms >= LEAST_IN_SECONDS && ms < MOST_IN_SECONDS) {
      throw new BadRecordException("expire_at looks like seconds; it is in epoch milliseconds");
    }
    return new Expiry.At(ms);
  }

  private static void checkCompanions(
      Action action, @Nullable Origin origin, @Nullable Expiry expiry) {
    switch (action) {
      case PUT, PATCH, INSERT, REPLACE, UPDATE, SET, HSET -> {}
      case EXPIRE -> {
        if (expiry == null) {
          throw new BadRecordException("expire needs expire_at or ttl_ms");
        }
      }
      default -> {
        if (expiry != null && !(expiry instanceof Expiry.Never)) {
          throw new BadRecordException(action.text() + " takes no expiry");
        }
      }
    }
    if (action.isControl()
        && (origin == null || (action != Action.HEARTBEAT && !origin.isFlagged()))) {
      throw new BadRecordException(action.text() + " needs the origin that the source gives it");
    }
  }
}
