package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A character set with codes that the server cannot convert to Unicode and back: cp932 has two
 * codes for some characters, and sjis shows thousands of codes as '?'. As text, two keys would be
 * one, and neither could be found again.
 *
 * <p>So in a key, each such code is spelled as a private-use character of its own: U+F0000 plus the
 * code, or for a code of three bytes, U+100000 plus its last two. None of these sets has those
 * characters, and the text keeps its length. Copies store this spelling, so it never changes.
 */
public final class LossyCharset {
  static final int FIRST_SUBSTITUTE = 0xF0000;
  private static final int FIRST_OF_TWO_BYTES = 0x100;
  private static final int FIRST_OF_THREE_BYTES = 0x10000;

  /** Every code of three bytes (ujis and eucjpms have them) starts with this one. */
  private static final int LEAD_OF_THREE = 0x8F;

  private static final int NO_CODE = -1;
  private static final int REPLACEMENT = 0xFFFD;
  private static final Pattern UNICODE = Pattern.compile("utf.*|ucs2|gb18030|binary");

  /** Each valid code, the character that it is shown as, and whether that leads back to it. */
  private static final String CODES =
      """
      WITH RECURSIVE bytes(n) AS (SELECT 0 UNION ALL SELECT n+1 FROM bytes WHERE n<255),
        codes(n) AS (SELECT n FROM bytes
          UNION ALL SELECT a.n*256+b.n FROM bytes a, bytes b WHERE %2$s>=2 AND a.n>=128 AND b.n>=64
          UNION ALL SELECT %3$s*65536+a.n*256+b.n FROM bytes a, bytes b WHERE %2$s=3 AND a.n>160 AND b.n>160)
      SELECT n, CONVERT(c USING utf8mb4), %4$s
        FROM (SELECT n, CONVERT(CHAR(n) USING %1$s) c FROM codes) decoded
       WHERE CAST(c AS BINARY)=CHAR(n) AND CHAR_LENGTH(c)=1""";

  /** By the server's version and the set's name, since the servers' tables differ. */
  private static final Map<List<String>, Optional<LossyCharset>> LOADED = new ConcurrentHashMap<>();

  private final String name;

  /** By slot, which is a code's distance from {@link #FIRST_SUBSTITUTE} as a substitute. */
  private final int[] characters = new int[2 * FIRST_OF_THREE_BYTES];

  /** By slot, what the server shows for each code that does not survive. */
  private final Map<Integer, Integer> shownAs = new HashMap<>();

  private final Map<Integer, Integer> slots = new HashMap<>();
  private final BitSet lookalikes = new BitSet();

  private record Code(int value, @Nullable String shown, boolean survives) {}

  private LossyCharset(String name, List<Code> codes) {
    this.name = name;
    Arrays.fill(characters, NO_CODE);
    for (Code code : codes) {
      int slot = Math.min(code.value(), FIRST_OF_THREE_BYTES | (code.value() & 0xFFFF));
      // For a code without a character, MySQL gives NULL in a strict session and else no text.
      int shown =
          code.shown() == null || code.shown().isEmpty() ? '?' : code.shown().codePointAt(0);
      characters[slot] = code.survives() ? shown : FIRST_SUBSTITUTE + slot;
      slots.put(characters[slot], slot);
      if (!code.survives()) {
        lookalikes.set(shown);
        shownAs.put(slot, shown);
      }
    }
  }

  /** Empty for Unicode, and for a set whose every code survives, such as latin1. */
  static Optional<LossyCharset> of(Connection connection, String name) throws SQLException {
    if (UNICODE.matcher(name).matches()) {
      return Optional.empty();
    }
    List<String> key = List.of(connection.getMetaData().getDatabaseProductVersion(), name);
    if (!LOADED.containsKey(key)) {
      LOADED.putIfAbsent(key, load(connection, name));
    }
    return LOADED.getOrDefault(key, Optional.empty());
  }

  /** SQL that is true if the text, which is in this character set, comes back from Unicode. */
  public static String survives(String text, String charset) {
    return "CAST(CONVERT(CONVERT(%1$s USING utf8mb4) USING %2$s) AS BINARY)=CAST(%1$s AS BINARY)"
        .formatted(text, charset);
  }

  /** The spelling of a key that is stored as these bytes. */
  public String spell(byte[] stored) {
    StringBuilder text = new StringBuilder(stored.length);
    int at = 0;
    while (at < stored.length) {
      int slot = stored[at++] & 0xFF;
      if (characters[slot] == NO_CODE && at < stored.length) {
        slot = slot << 8 | (stored[at++] & 0xFF);
      }
      if (characters[slot] == NO_CODE && slot >> 8 == LEAD_OF_THREE && at < stored.length) {
        slot = FIRST_OF_THREE_BYTES | (slot & 0xFF) << 8 | (stored[at++] & 0xFF);
      }
      text.appendCodePoint(
          characters[slot] == NO_CODE ? FIRST_SUBSTITUTE + slot : characters[slot]);
    }
    return text.toString();
  }

  ShownText show(byte[] stored) {
    int plain = 0;
    while (plain < stored.length
        && stored[plain] >= 0
        && characters[stored[plain]] == stored[plain]) {
      plain++;
    }
    if (plain == stored.length) {
      return new ShownText(stored, null);
    }
    String spelled = spell(stored);
    if (!hasSubstitute(spelled)) {
      return new ShownText(spelled.getBytes(UTF_8), null);
    }
    StringBuilder shown = new StringBuilder(spelled.length());
    StringBuilder substituted = new StringBuilder(spelled.length());
    for (int code : spelled.codePoints().toArray()) {
      int character =
          code < FIRST_SUBSTITUTE ? code : shownAs.getOrDefault(code - FIRST_SUBSTITUTE, (int) '?');
      shown.appendCodePoint(character);
      // A second code for a character stays that character, which reads and compares alike.
      substituted.appendCodePoint(character == '?' || character == REPLACEMENT ? code : character);
    }
    return new ShownText(
        shown.toString().getBytes(UTF_8), new ShownText.Loss(stored, substituted.toString()));
  }

  /** Whether a key's text has a character that stands for a code. */
  public static boolean hasSubstitute(String spelled) {
    // Substitutes take two chars, and text without such pairs is counted in no time.
    return spelled.codePointCount(0, spelled.length()) < spelled.length()
        && spelled.codePoints().anyMatch(c -> c >= FIRST_SUBSTITUTE);
  }

  /** Whether text that the server has converted may stand for other bytes than it spells. */
  public boolean isAmbiguous(String converted) {
    return converted.codePoints().anyMatch(lookalikes::get);
  }

  /** A literal of {@link #bytes}. */
  Optional<String> literal(String spelled) {
    return bytes(spelled).map(stored -> "_" + name + " " + Sql.bytes(stored));
  }

  /** The bytes that {@link #spell} spells so; empty if the set lacks a character. */
  public Optional<byte[]> bytes(String spelled) {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    for (int character : spelled.codePoints().toArray()) {
      Integer slot = slots.get(character);
      if (slot == null) {
        return Optional.empty();
      }
      if (slot >= FIRST_OF_THREE_BYTES) {
        stored.write(LEAD_OF_THREE);
      }
      if (slot >= FIRST_OF_TWO_BYTES) {
        stored.write(slot >> 8);
      }
      stored.write(slot);
    }
    return Optional.of(stored.toByteArray());
  }

  @Override
  public String toString() {
    return name;
  }

  private static Optional<LossyCharset> load(Connection connection, String name)
      throws SQLException {
    int longestCode =
        Sql.query(
                connection,
                "SELECT MAX(MAXLEN) FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME=?",
                row -> row.getInt(1),
                name)
            .get(0);
    List<Code> codes =
        Sql.query(
            connection,
            CODES.formatted(name, longestCode, LEAD_OF_THREE, survives("c", name)),
            row -> new Code(row.getInt(1), row.getString(2), row.getBoolean(3)));
    return codes.stream().allMatch(Code::survives)
        ? Optional.empty()
        : Optional.of(new LossyCharset(name, codes));
  }
}
