package io.distributary.mysql.table;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location;
import io.distributary.sink.store.Target;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which table each location lands in, and the way back. */
public final class Locations {
  private static final int LONGEST_NAME = 64;
  private static final int LONGEST_FILE_NAME = 250;

  private final Optional<String> database;
  private final Map<Target, Set<Location>> landing = new HashMap<>();

  /** {@code database} is the URL's. */
  public Locations(Optional<String> database) {
    this.database = database;
  }

  public static TableName tableOf(Target target) {
    return new TableName(target.db(), target.name());
  }

  public Target resolve(ServerInfo server, Location location, String name) {
    String db = database.orElseGet(() -> ownDatabase(location));
    Target target = new Target(location.store(), spelled(server, db), spelled(server, name));
    requireValid(target.db());
    requireValid(target.name());
    if (tableOf(target).isReserved()) {
      throw new BadRecordException(
          quote(target.toString()) + " belongs to the server or to Distributary's own state");
    }
    landing.computeIfAbsent(target, any -> new LinkedHashSet<>()).add(withoutRow(location));
    return target;
  }

  public void forgetExcept(Set<Target> inUse) {
    landing.keySet().retainAll(inUse);
  }

  /** The cause of a bad record. */
  public static String missingTable(Target target) {
    return target + " does not exist; create it, or send a schema message first";
  }

  /** Whether a location with this name lands in the target. An empty database matches any. */
  public boolean comesFrom(ServerInfo server, Target target, TableName name) {
    return landing.getOrDefault(target, Set.of()).stream()
        .anyMatch(
            location ->
                location instanceof Location.MySql own
                    && isSame(server, own.table(), name.table())
                    && (name.db().isEmpty() || isSame(server, own.db(), name.db())));
  }

  public int redisDbOf(Target target) {
    return landing.getOrDefault(target, Set.of()).stream()
        .mapToInt(location -> location instanceof Location.Redis redis ? redis.db() : 0)
        .findFirst()
        .orElse(0);
  }

  public static void requireValid(String name) {
    // The server writes a character other than these as up to five in a file's name.
    int fileName = name.length() + 4 * name.replaceAll("\\w", "").length();
    if (name.isEmpty()
        || name.length() > LONGEST_NAME
        || fileName > LONGEST_FILE_NAME
        || name.startsWith("#")
        || Character.isWhitespace(name.charAt(name.length() - 1))
        || name.chars().anyMatch(c -> c < ' ' || Character.isSurrogate((char) c))) {
      throw new BadRecordException(
          quote(name)
              + " is no name for a MySQL table or database: at most 64 characters, no emoji or"
              + " control character, no # first and no space last; rename it with target.format");
    }
  }

  private static Location withoutRow(Location location) {
    if (location instanceof Location.MySql table) {
      return new Location.MySql(table.db(), table.table(), null);
    }
    return location instanceof Location.Redis redis
        ? new Location.Redis(redis.db(), null)
        : new Location.Es(((Location.Es) location).index(), null);
  }

  private static String ownDatabase(Location location) {
    if (location instanceof Location.MySql table && !table.db().isEmpty()) {
      return table.db();
    }
    throw new SettingException(
        ConnectionSettings.URL,
        "names no database, and plain rows, Redis keys and documents bring none; add one");
  }

  private static boolean isSame(ServerInfo server, String one, String other) {
    return spelled(server, one).equals(spelled(server, other));
  }

  private static String spelled(ServerInfo server, String name) {
    return server.foldsTableNames() ? name.toLowerCase(Locale.ROOT) : name;
  }
}
