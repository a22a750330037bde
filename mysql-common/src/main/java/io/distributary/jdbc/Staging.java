package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Location;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Message;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The format of a staging table: Redis keys or documents that the MySQL sink keeps and the source
 * hands on. The table's comment marks it. JSON is kept as text, because MySQL's JSON type rounds
 * numbers.
 *
 * <p>An index's mappings and settings lie in {@link #SCHEMAS} under a digest that the comment
 * names. So changing them is DDL on the staging table, which a source notices like any other.
 *
 * @param redisDb 0 for documents
 * @param schemaDigest empty for Redis keys, and until a schema has come
 * @param takesSets whether {@code type} may be a set or sorted set. That is version 2, which a
 *     table gets with its first set, since a source that knows only version 1 would misread one
 */
public record Staging(StoreKind holds, int redisDb, String schemaDigest, boolean takesSets) {
  public static final String ID = "id";
  public static final String DOCUMENT = "document";

  public static final String KEY = "redis_key";
  public static final String TYPE = "type";
  public static final String VALUE = "value";
  public static final String EXPIRE_AT = "expire_at";
  public static final String STRING = "string";
  public static final String HASH = "hash";
  public static final String SET = "set";
  public static final String ZSET = "zset";

  /** Has the columns {@code digest} and {@code definition}, and lies beside the staging tables. */
  public static final String SCHEMAS = TableName.STATE_PREFIX + "_schemas";

  private static final String VERSION = "1";
  private static final String VERSION_WITH_SETS = "2";
  private static final Pattern MARK = Pattern.compile("distributary staging v(\\d+) (.*)");
  private static final Pattern DETAILS = Pattern.compile("redis (\\d{1,10})|es ?([0-9a-f-]*)");

  public Staging(StoreKind holds, int redisDb, String schemaDigest) {
    this(holds, redisDb, schemaDigest, false);
  }

  /** Empty for any other table. */
  public static Optional<Staging> of(TableDescription table) {
    Matcher mark = MARK.matcher(table.comment());
    if (!mark.matches()) {
      return Optional.empty();
    }
    Matcher details = DETAILS.matcher(mark.group(2));
    boolean takesSets = mark.group(1).equals(VERSION_WITH_SETS);
    if (!(takesSets || mark.group(1).equals(VERSION)) || !details.matches()) {
      throw new ConnectException(
          "The staging table " + table.name() + " has a later format; upgrade Distributary");
    }
    return Optional.of(
        details.group(1) == null
            ? new Staging(StoreKind.ES, 0, details.group(2))
            : new Staging(StoreKind.REDIS, Integer.parseInt(details.group(1)), "", takesSets));
  }

  public String comment() {
    String detail = holds == StoreKind.REDIS ? Integer.toString(redisDb) : schemaDigest;
    return "distributary staging v%s %s %s"
        .formatted(
            takesSets ? VERSION_WITH_SETS : VERSION, holds.name().toLowerCase(Locale.ROOT), detail)
        .strip();
  }

  /** The table's columns. The first is its primary key. */
  public List<String> columns() {
    return holds == StoreKind.REDIS ? List.of(KEY, TYPE, VALUE, EXPIRE_AT) : List.of(ID, DOCUMENT);
  }

  /** Where the row with this key goes; for a null key, the whole Redis database or index. */
  public Location location(String index, @Nullable String key) {
    return holds == StoreKind.REDIS
        ? new Location.Redis(redisDb, key)
        : new Location.Es(index, key);
  }

  /**
   * The message that makes a copy of one row.
   *
   * @param cells what {@code ResultSet.getBytes} gives for each of {@link #columns}
   * @throws io.distributary.protocol.BadRecordException if the row was edited into what is no JSON
   */
  public Message message(String index, List<byte @Nullable []> cells) {
    Location location = location(index, text(cells.get(0)));
    if (holds == StoreKind.ES) {
      return new Message(location, Action.PUT, json(cells.get(1)).row());
    }
    Value value = json(cells.get(2));
    byte[] expireAt = cells.get(3);
    Expiry expiry = expireAt == null ? null : new Expiry.At(Long.parseLong(text(expireAt)));
    String type = text(cells.get(1));
    if (type.equals(SET) || type.equals(ZSET)) {
      Action action = type.equals(SET) ? Action.SADD : Action.ZADD;
      Entity members = Entity.Members.of(value, action == Action.ZADD, true);
      return new Message(null, location, action, members, expiry, Set.of());
    }
    return type.equals(HASH)
        ? new Message(null, location, Action.PUT, value.row(), expiry, Set.of())
        : new Message(null, location, Action.SET, new Entity.Text(value), expiry, Set.of());
  }

  /** The entity of the {@code schema} message for a staging table in the database {@code db}. */
  public Entity schema(Connection connection, String db) throws SQLException {
    if (holds == StoreKind.REDIS) {
      return Entity.NONE;
    }
    if (schemaDigest.isEmpty()) {
      return new Entity.IndexSchema(null, null);
    }
    TableName schemas = new TableName(db, SCHEMAS);
    List<Row> found =
        Sql.query(
            connection,
            "SELECT definition FROM " + schemas.quoted() + " WHERE digest=?",
            row -> json(row.getBytes(1)).row(),
            schemaDigest);
    if (found.isEmpty()) {
      throw new ConnectException(
          "The row " + schemaDigest + " of " + schemas + " is missing; restore it from a backup");
    }
    return new Entity.IndexSchema(found.get(0).get("mappings"), found.get(0).get("settings"));
  }

  private static Value json(byte @Nullable [] cell) {
    return Value.parse(Objects.requireNonNull(cell));
  }

  private static String text(byte @Nullable [] cell) {
    return new String(Objects.requireNonNull(cell), UTF_8);
  }
}
