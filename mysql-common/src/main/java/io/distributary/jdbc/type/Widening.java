package io.distributary.jdbc.type;

import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds a type that holds both a column's present values and those of a schema's type. */
public final class Widening {
  private static final Set<Family> EXACT =
      EnumSet.of(Family.INTEGER, Family.DECIMAL, Family.BIT, Family.YEAR);
  private static final Set<Family> NO_TEXT_FORM =
      EnumSet.of(Family.BINARY, Family.SPATIAL, Family.JSON);

  /** The server's text for these is not the protocol's, or loses digits. */
  private static final Set<Family> CONVERTS_BADLY_TO_TEXT =
      EnumSet.of(Family.BIT, Family.FLOAT, Family.TIMESTAMP);

  private static final int DIGITS_OF_A_DOUBLE = 15;
  private static final int LONGEST_SCALAR_TEXT = 70;

  /** In UTF-8, for a character of one byte in another character set, or for its substitute. */
  private static final int MOST_BYTES_FOR_ONE = 4;

  private static final int LONGEST_VARCHAR = 16_000;

  private Widening() {}

  /**
   * Returns {@code have} if it is wide enough, and nothing if no change is safe.
   *
   * @param mayBecomeText whether a column of numbers or dates may turn into text
   */
  public static Optional<ColumnType> of(ColumnType have, ColumnType want, boolean mayBecomeText) {
    Family from = have.family();
    Family to = want.family();
    if (have.equals(want)) {
      return Optional.of(have);
    }
    if (EXACT.contains(from) && EXACT.contains(to)) {
      return exact(have, want);
    }
    if (isApproximate(have) || isApproximate(want)) {
      if (fitsDouble(have) && fitsDouble(want)) {
        return Optional.of(approximate(have, want));
      }
    } else if (from == to) {
      return Optional.of(ofOneFamily(have, want));
    }
    if (EnumSet.of(from, to).equals(EnumSet.of(Family.DATE, Family.DATETIME))) {
      return Optional.of(from == Family.DATETIME ? have : want);
    }
    if (from == Family.TEXT && !NO_TEXT_FORM.contains(to)) {
      return Optional.of(longer(have, asText(want)));
    }
    boolean becomesText =
        to == Family.TEXT
            && (mayBecomeText || !have.members().isEmpty())
            && !NO_TEXT_FORM.contains(from)
            && !CONVERTS_BADLY_TO_TEXT.contains(from);
    return becomesText ? Optional.of(longer(asText(have), want)) : Optional.empty();
  }

  /** The TEXT or BLOB type for a type whose values lie in the row, which has a limit in bytes. */
  public static ColumnType offRow(ColumnType type) {
    if (!isSized(type)) {
      return type;
    }
    return large(type.family(), Capacity.inBytes(type));
  }

  /** A type that holds the same text in another character set. TEXT types count bytes. */
  public static ColumnType forCharset(ColumnType type, String from, String to) {
    boolean grows = !from.isEmpty() && !from.equals(to) && !from.startsWith("utf8");
    return grows && type.family() == Family.TEXT && isLarge(type)
        ? large(Family.TEXT, MOST_BYTES_FOR_ONE * Capacity.of(type))
        : type;
  }

  /** A member as the server's catalog shows it. */
  public static String described(String member) {
    return member.replaceAll("[^\\x{0}-\\x{FFFF}]", "?");
  }

  public static ColumnType withMembers(ColumnType type, List<String> members) {
    return new ColumnType(
        type.name(),
        type.family(),
        type.length(),
        type.scale(),
        type.unsigned(),
        type.zerofill(),
        members);
  }

  public static boolean isLarge(ColumnType type) {
    return type.name().endsWith("text") || type.name().endsWith("blob");
  }

  public static boolean isSized(ColumnType type) {
    return type.name().endsWith("char") || type.name().endsWith("binary");
  }

  private static ColumnType ofOneFamily(ColumnType have, ColumnType want) {
    return switch (have.family()) {
      case TEXT, BINARY -> longer(have, want);
      case TIME, DATETIME, TIMESTAMP -> want.length() > Math.max(have.length(), 0) ? want : have;
      case ENUM, SET -> withMembersOf(have, want);
      case SPATIAL -> ColumnType.parse("geometry");
      case ADDRESS -> asText(have);
      default -> have;
    };
  }

  private static Optional<ColumnType> exact(ColumnType have, ColumnType want) {
    NumberRange old = NumberRange.of(have);
    NumberRange needed = NumberRange.of(want);
    if (old.holds(needed) && (have.family() != Family.YEAR || want.family() == Family.YEAR)) {
      return Optional.of(have);
    }
    int scale = Math.max(old.scale(), needed.scale());
    int digits = Math.max(old.wholeDigits(), needed.wholeDigits()) + scale;
    Stream<ColumnType> larger =
        Stream.of("smallint", "int", "bigint", "decimal(" + digits + "," + scale + ")")
            .map(ColumnType::parse);
    boolean asAsked = want.family() == have.family() || want.family() == Family.DECIMAL;
    return Stream.concat(asAsked ? Stream.of(want) : Stream.empty(), larger)
        .filter(type -> type.length() <= NumberRange.MOST_DIGITS)
        .filter(type -> NumberRange.of(type).holds(old) && NumberRange.of(type).holds(needed))
        .findFirst();
  }

  private static boolean isApproximate(ColumnType type) {
    return type.family() == Family.FLOAT || type.family() == Family.DOUBLE;
  }

  private static boolean fitsDouble(ColumnType type) {
    return isApproximate(type)
        || (EXACT.contains(type.family())
            && NumberRange.of(type).most().precision() <= DIGITS_OF_A_DOUBLE);
  }

  private static ColumnType approximate(ColumnType have, ColumnType want) {
    boolean single = have.family() == Family.FLOAT && want.family() == Family.FLOAT;
    boolean unlimited =
        have.scale() == ColumnType.UNSPECIFIED && (!have.unsigned() || want.unsigned());
    if (unlimited && (single || have.family() == Family.DOUBLE)) {
      return have;
    }
    return ColumnType.parse(single ? "float" : "double");
  }

  private static ColumnType longer(ColumnType have, ColumnType want) {
    // Sized types count characters and the others bytes, of which a character takes one to four.
    boolean holds =
        Capacity.of(have) >= (isSized(have) ? Capacity.of(want) : Capacity.inBytes(want));
    boolean fixed = have.name().equals("char") || have.name().equals("binary");
    boolean padsAlike =
        want.name().equals("char") || (want.name().equals("binary") && have.equals(want));
    if (holds && (!fixed || padsAlike)) {
      return have;
    }
    long length = Math.max(Capacity.of(have), Capacity.of(want));
    if (isSized(have) && isSized(want) && length <= LONGEST_VARCHAR) {
      String name = have.family() == Family.BINARY ? "varbinary" : "varchar";
      return ColumnType.parse((fixed && padsAlike ? "char" : name) + "(" + length + ")");
    }
    return large(have.family(), Math.max(Capacity.inBytes(have), Capacity.inBytes(want)));
  }

  private static ColumnType large(Family family, long bytes) {
    String name = family == Family.BINARY ? "blob" : "text";
    return Stream.of(name, "medium" + name)
        .map(ColumnType::parse)
        .filter(type -> Capacity.of(type) >= bytes)
        .findFirst()
        .orElseGet(() -> ColumnType.parse("long" + name));
  }

  public static ColumnType asText(ColumnType type) {
    int length =
        switch (type.family()) {
          case ENUM -> type.members().stream().mapToInt(String::length).max().orElse(1);
          case SET -> String.join(",", type.members()).length();
          case INTEGER, DECIMAL, BIT, YEAR -> NumberRange.of(type).most().precision() + 3;
          case DATE -> "2026-03-01".length();
          default -> LONGEST_SCALAR_TEXT;
        };
    return length > LONGEST_VARCHAR
        ? ColumnType.parse("longtext")
        : ColumnType.parse("varchar(" + Math.max(length, 1) + ")");
  }

  /** New members go last, so that the stored positions keep their meaning. */
  private static ColumnType withMembersOf(ColumnType have, ColumnType want) {
    List<String> members = new ArrayList<>(have.members());
    want.members().stream()
        .filter(member -> !have.members().contains(member))
        .filter(member -> !have.members().contains(described(member)))
        .forEach(members::add);
    return withMembers(have, members);
  }
}
