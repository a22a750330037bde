package io.distributary.redis.layout;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Value;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column's value as the score of a sorted set's member. */
public final class Scores {
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d(?:[T ].*)?");
  private static final int DATE_LENGTH = "2026-03-01".length();
  private static final int LONGEST_TEXT = 100;

  private Scores() {}

  /**
   * A date or time counts milliseconds since 1970, in UTC if it names no offset. Null stands for
   * NULL and for a zero date.
   *
   * @throws BadRecordException for any other value
   */
  static @Nullable Double of(Value value, String column) {
    if (value.isLong()) {
      return (double) value.longValue();
    }
    try {
      Double score =
          switch (value.kind()) {
            case NULL -> null;
            case BOOLEAN -> Double.valueOf(value.isTrue() ? 1 : 0);
            case NUMBER -> Double.valueOf(value.json());
            case STRING -> ofText(value.text().strip());
            case OBJECT, ARRAY -> Double.valueOf(Double.NaN);
          };
      if (score == null || Double.isFinite(score)) {
        return score;
      }
    } catch (NumberFormatException | DateTimeException mayQuoteTheValue) {
      // Refused below.
    }
    throw new BadRecordException(
        "the column "
            + quote(column)
            + " of redis.score holds no date, and no number that a double can hold");
  }

  private static @Nullable Double ofText(String text) {
    if (text.length() > LONGEST_TEXT) {
      return Double.NaN;
    }
    if (!DATE.matcher(text).matches()) {
      return new BigDecimal(text).doubleValue();
    }
    if (text.startsWith("0000-00-00")) {
      return null;
    }
    Instant time = instant(text);
    return time.getEpochSecond() * 1e3 + time.getNano() / 1e6;
  }

  private static Instant instant(String text) {
    if (text.length() == DATE_LENGTH) {
      return LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
    }
    String iso = text.substring(0, DATE_LENGTH) + 'T' + text.substring(DATE_LENGTH + 1);
    Object parsed =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
    return parsed instanceof OffsetDateTime zoned
        ? zoned.toInstant()
        : ((LocalDateTime) parsed).toInstant(ZoneOffset.UTC);
  }

  /** As an argument. Whole numbers are the usual ones, and cost both sides least as such. */
  public static String text(double score) {
    long whole = (long) score;
    return whole == score ? Long.toString(whole) : Double.toString(score);
  }

  /** From Redis's text, which may spell an infinity. */
  public static double parse(String reply) {
    return Double.parseDouble(reply.replace("inf", "Infinity"));
  }
}
