package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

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
  /** The names of a message's top-level fields. */
  public static final List<String> FIELDS =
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

  private static final int LOCATION = 0;
  private static final int ACTION = 1;
  private static final int ENTITY = 2;
  private static final int ORIGIN = 3;
  private static final int VERSION = 4;
  private static final int EXPIRE_AT = 5;
  private static final int TTL_MS = 6;
  private static final int JSON_NULLS = 7;
  private static final int META = 8;
  private static final Map<String, Action> ACTIONS =
      Arrays.stream(Action.values()).collect(Collectors.toMap(Action::text, action -> action));

  // A time in this range is taken for seconds by mistake: as milliseconds it would lie before
  // March 1973, and as seconds it lies after 2001.
  private static final long LEAST_IN_SECONDS = 1_000_000_000L;
  private static final long MOST_IN_SECONDS = 100_000_000_000L;

  // Leaves room to add a timestamp, and stays exact in a Redis script's doubles.
  private static final long LATEST_EXPIRY = 1L << 52;

  private final KnownFields fields = new KnownFields("the message", "", FIELDS);
  private final LocationReader locations = new LocationReader();
  private final RowReader entities = new RowReader();
  private final OriginReader origins = new OriginReader();
  private final JsonCursor.ReusableReader messages = new JsonCursor.ReusableReader();
  private final JsonCursor.ReadFunction<Message> reading = this::read;

  /**
   * Reads one record's value.
   *
   * @throws BadRecordException if it is no message
   * @throws LaterVersionException if it says that it is in a later version
   */
  public Message decode(byte[] bytes) {
    try {
      return messages.read(bytes, 0, bytes.length, reading);
    } catch (BadRecordException e) {
      // A message that this version refuses may be valid in a later one. Its v field may come after
      // the fault, so it is looked for separately.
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
      return origin == null
          ? null
          : JsonCursor.read(
              bytes, origin.offset(), origin.offset() + origin.length(), new OriginReader()::read);
    } catch (BadRecordException unreadable) {
      return null;
    }
  }

  private static @Nullable Value field(byte[] bytes, int length, String wanted) {
    try {
      return JsonCursor.read(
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

  private Message read(JsonCursor in) throws IOException {
    if (!in.parser.isExpectedStartObjectToken()) {
      throw new BadRecordException("a message must be a JSON object");
    }
    Origin origin = null;
    Location location = null;
    Row entity = null;
    Expiry expiry = null;
    Value meta = null;
    Set<String> jsonNulls = Set.of();
    fields.begin();
    for (int field; (field = fields.next(in)) != KnownFields.END; ) {
      if (!fields.has(field) && field != EXPIRE_AT) {
        continue;
      }
      switch (field) {
        case LOCATION -> location = locations.read(in);
        case ENTITY -> entity = entity(in);
        case ORIGIN -> origin = origins.read(in);
        case VERSION -> checkVersion(StrictObject.count(fields.path(field), in.value()));
        case EXPIRE_AT, TTL_MS -> expiry = expiry(fields.path(field), in.value(), expiry);
        case JSON_NULLS ->
            jsonNulls = Set.copyOf(StrictObject.names(fields.path(field), in.value()));
        case META -> meta = in.value();
        default -> fields.keep(in, field);
      }
    }
    in.expectEnd();
    if (location == null) {
      throw new BadRecordException("location is missing");
    }
    Action action = action(fields.name(in, ACTION));
    checkCompanions(action, origin, expiry);
    Entity read = EntityReader.read(location, action, entity);
    return new Message(
        origin,
        location,
        action,
        origin == null || meta == null ? read : withSourcesDetails(read, meta),
        expiry,
        jsonNulls,
        origin == null ? null : textIn(meta, Message.IDENTITY),
        origin == null ? null : textIn(meta, Message.WITHHELD));
  }

  private static Entity withSourcesDetails(Entity entity, Value meta) {
    if (entity instanceof Entity.TableSchema table) {
      Value definition = fieldOf(meta, Message.DEFINITION, Value.Kind.OBJECT);
      return new Entity.TableSchema(table.columns(), table.key(), definition);
    }
    Value exact = fieldOf(meta, Message.EXACT, Value.Kind.OBJECT);
    return exact != null && entity instanceof Row row ? row.withExact(exact.row()) : entity;
  }

  private static @Nullable String textIn(@Nullable Value meta, String name) {
    Value field = fieldOf(meta, name, Value.Kind.STRING);
    return field == null ? null : field.text();
  }

  private static @Nullable Value fieldOf(@Nullable Value meta, String name, Value.Kind kind) {
    Value field = meta != null && meta.kind() == Value.Kind.OBJECT ? meta.row().get(name) : null;
    return field != null && field.kind() == kind ? field : null;
  }

  private Row entity(JsonCursor in) throws IOException {
    in.expectObject("entity");
    return entities.read(in);
  }

  private static Action action(String text) {
    Action action = ACTIONS.get(StrictObject.keyword(text));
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
    long ms = StrictObject.count(name, value);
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
      case PUT, PATCH, INSERT, REPLACE, UPDATE, SET, HSET, SADD, ZADD -> {}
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
