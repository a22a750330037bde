package io.distributary.mysql.schema;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ServerInfo;
import io.distributary.mysql.session.ReplicaConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server's character sets and collations, and its nearest to a collation that it lacks. */
final class ServerCharsets {
  static final String UNICODE = "utf8mb4";

  /** MySQL's collations of Unicode 9, which never pad, and MariaDB's of Unicode 14. */
  private static final Pattern MODERN =
      Pattern.compile(
          "([a-z0-9]+)_(?:(?:(\\w+)_)?0900|uca1400(?:_(?!nopad)([a-z0-9]+))?(_nopad)?)_(a[is]_c[is])(?:_ks)?");

  /** MySQL's names for languages, and MariaDB's. */
  private static final Map<String, String> LANGUAGES =
      pairs(
          "de_pb german2 is icelandic lv latvian ro romanian sl slovenian pl polish et estonian"
              + " es spanish gl spanish sv swedish tr turkish cs czech da danish nb danish nn danish"
              + " lt lithuanian sk slovak es_trad spanish2 la roman eo esperanto hu hungarian"
              + " hr croatian bs croatian sr_latn croatian vi vietnamese");

  private record Charset(int bytesPerCharacter, String defaultCollation) {}

  private final ServerInfo server;
  private final Set<String> collations;
  private final Map<String, Charset> charsets = new HashMap<>();

  ServerCharsets(ReplicaConnection connection) throws SQLException {
    this.server = connection.server();
    // MariaDB has the full names of its newer collations in a third column.
    this.collations =
        Set.copyOf(
            connection.select(
                "SELECT * FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY",
                row -> row.getString(row.getMetaData().getColumnCount() > 2 ? 3 : 1)));
    connection
        .select(
            "SELECT CHARACTER_SET_NAME,MAXLEN,DEFAULT_COLLATE_NAME"
                + " FROM information_schema.CHARACTER_SETS",
            row -> Map.entry(row.getString(1), new Charset(row.getInt(2), row.getString(3))))
        .forEach(charset -> charsets.put(charset.getKey(), charset.getValue()));
  }

  ServerInfo server() {
    return server;
  }

  int bytesPerCharacter(String charset) {
    Charset known = charsets.get(charset);
    return known == null ? 1 : known.bytesPerCharacter();
  }

  /** For text whose source gives no collation. */
  String defaultCollation() {
    return Objects.requireNonNull(charsets.get(UNICODE)).defaultCollation();
  }

  /** Always one of the server's own names, so it is safe in DDL. */
  String nearest(String collation) {
    List<String> candidates = new ArrayList<>(List.of(collation));
    Matcher modern = MODERN.matcher(collation);
    if (modern.matches()) {
      candidates.addAll(likeModern(modern));
    } else if (collation.endsWith("_nopad_bin") || collation.endsWith("_0900_bin")) {
      // To tell final spaces apart matters more than the bytes of a character do.
      candidates.add(WantedTable.exactCollationName(server));
    }
    candidates.add(collation.replace("_nopad", "").replace("_mysql561", ""));
    String kind = collation.matches(".*_(bin|cs|ks)") ? "_bin" : "_general_ci";
    candidates.add(Column.charsetOf(collation) + kind);
    return candidates.stream()
        .flatMap(name -> List.of(name, otherNameOfUtf8(name)).stream())
        .filter(collations::contains)
        .findFirst()
        .orElse(UNICODE + kind);
  }

  /** The nearest of the character set that holds all others' text. */
  String nearestInUnicode(String collation) {
    return nearest(UNICODE + collation.substring(Column.charsetOf(collation).length()));
  }

  private static List<String> likeModern(Matcher name) {
    String charset = name.group(1);
    boolean pads = name.group().contains("uca1400") && name.group(4) == null;
    String strength = name.group(5);
    String language = name.group(2) == null ? name.group(3) : LANGUAGES.get(name.group(2));
    List<String> codes = new ArrayList<>();
    LANGUAGES.forEach(
        (code, its) -> codes.addAll(its.equals(language) ? List.of(code) : List.of()));
    String tailored = language == null ? "" : "_" + language;
    List<String> like = new ArrayList<>();
    like.add(charset + "_uca1400" + tailored + (pads ? "_" : "_nopad_") + strength);
    if (pads && strength.equals("ai_ci")) {
      like.add(charset + (language == null ? "_unicode_520" : tailored) + "_ci");
    }
    // MySQL has nothing that ignores accents but not case.
    String kept = strength.equals("ai_cs") ? "as_cs" : strength;
    codes.stream().sorted().forEach(code -> like.add(UNICODE + "_" + code + "_0900_" + kept));
    like.add(UNICODE + "_0900_" + kept);
    if (strength.endsWith("_ci")) {
      like.add(charset + (language == null ? "_unicode_520_nopad" : tailored) + "_ci");
    }
    return like;
  }

  /** Older servers call utf8mb3 utf8. */
  private static String otherNameOfUtf8(String collation) {
    return collation.startsWith("utf8_")
        ? collation.replace("utf8_", "utf8mb3_")
        : collation.replace("utf8mb3_", "utf8_");
  }

  private static Map<String, String> pairs(String words) {
    String[] each = words.split(" ", -1);
    Map<String, String> pairs = new HashMap<>();
    for (int i = 0; i < each.length; i += 2) {
      pairs.put(each[i], each[i + 1]);
    }
    return pairs;
  }
}
