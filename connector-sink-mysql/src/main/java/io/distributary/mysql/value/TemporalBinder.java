package io.distributary.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.distributary.jdbc.Column;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Value;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times, as text for a session in UTC. No value meets the JVM's or the server's zone. */
final class TemporalBinder extends Binder {
  private static final String CLOCK = ":([0-5]\\d)(?::([0-5]\\d)(?:[.,](\\d{1,30}))?)?";
  private static final Pattern TIME = Pattern.compile("(-?)(\\d{1,3})" + CLOCK);
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)(?:[Tt ](\\d\\d?)"
              + CLOCK
              + " ?([Zz]|UTC|[+-]\\d\\d(?::?\\d\\d)?)?)?");
  private static final int MOST_FRACTION_DIGITS = 6;
  private static final int MOST_HOURS = 838;
  private static final int LAST_DAY = 31;
  private static final int LAST_YEAR = 9999;

  private final Family family;
  private final boolean takesAnyDay;

  TemporalBinder(Column column, boolean forDataset) {
    super(column);
    this.takesAnyDay = forDataset && column.type().family() != Family.TIMESTAMP;
    this.family = column.type().family();
  }

  @Override
  public String placeholder() {
    // MySQL takes a parameter that meets a TIME for a time of day, and misreads 100:00:00.
    return family == Family.TIME ? "CAST(CONCAT(?) AS TIME(6))" : "?";
  }

  @Override
  public Object stored(Value value) {
    return bind(value, Math.max(column.type().length(), 0), family == Family.DATE);
  }

  @Override
  public Object operand(Value value) {
    return bind(value, MOST_FRACTION_DIGITS, false);
  }

  private byte[] bind(Value value, int fractionDigits, boolean dateOnly) {
    Matcher parts = (family == Family.TIME ? TIME : DATE_TIME).matcher(value.text().strip());
    if (!parts.matches()) {
      throw misspelled();
    }
    StringBuilder text = new StringBuilder(26);
    if (family == Family.TIME) {
      if (number(parts, 2) > MOST_HOURS) {
        throw refusal("is out of range");
      }
      addClock(text.append(parts.group(1)), number(parts, 2), number(parts, 3), number(parts, 4));
      addFraction(text, parts.group(5), fractionDigits);
    } else {
      try {
        addDateTime(text, parts, dateOnly);
      } catch (DateTimeException quotesTheValue) {
        throw refusal("is no date or time of the calendar");
      }
      addFraction(text, parts.group(7), fractionDigits);
    }
    return text.toString().getBytes(US_ASCII);
  }

  private void addDateTime(StringBuilder text, Matcher parts, boolean dateOnly) {
    int year = number(parts, 1);
    int month = number(parts, 2);
    int day = number(parts, 3);
    LocalTime time = LocalTime.of(number(parts, 4), number(parts, 5), number(parts, 6));
    // A zero month or day is MySQL's own spelling of an unknown one.
    LocalDate date =
        LocalDate.of(
            year, Math.max(month, 1), takesAnyDay && day <= LAST_DAY ? 1 : Math.max(day, 1));
    String zone = parts.group(8);
    if (family != Family.TIMESTAMP && zone != null) {
      throw refusal("has a time zone, which the column cannot keep; leave it out or use TIMESTAMP");
    }
    if (family == Family.TIMESTAMP && month != 0 && day != 0) {
      LocalDateTime utc = date.atTime(time).minusSeconds(offset(zone).getTotalSeconds());
      year = utc.getYear();
      month = utc.getMonthValue();
      day = utc.getDayOfMonth();
      time = utc.toLocalTime();
    }
    if (year < 0 || year > LAST_YEAR) {
      throw refusal("is out of range");
    }
    addPair(addPair(text, year / 100), year % 100).append('-');
    addPair(addPair(text, month).append('-'), day);
    if (!dateOnly) {
      addClock(text.append(' '), time.getHour(), time.getMinute(), time.getSecond());
    } else if (!time.equals(LocalTime.MIDNIGHT)) {
      throw refusal("has a time of day, which the column cannot keep");
    }
  }

  private ZoneOffset offset(@Nullable String zone) {
    if (zone == null) {
      throw refusal("has no time zone; add Z or an offset, as in 2026-03-01T10:00:00Z");
    }
    return Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone);
  }

  private void addFraction(StringBuilder text, @Nullable String fraction, int mostDigits) {
    int digits = fraction == null ? 0 : fraction.length();
    while (fraction != null && digits > 0 && fraction.charAt(digits - 1) == '0') {
      digits--;
    }
    if (digits > mostDigits) {
      throw refusal("has a finer fraction than the column keeps; round it or widen the column");
    }
    if (digits > 0) {
      text.append('.').append(fraction, 0, digits);
    }
  }

  private BadRecordException misspelled() {
    return refusal(
        "is not a string like "
            + switch (family) {
              case DATE -> "2026-03-01";
              case TIME -> "10:00:00.123456";
              case DATETIME -> "2026-03-01T10:00:00.123456";
              default -> "2026-03-01T10:00:00Z";
            });
  }

  private static void addClock(StringBuilder text, int hour, int minute, int second) {
    addPair(addPair(addPair(text, hour).append(':'), minute).append(':'), second);
  }

  private static StringBuilder addPair(StringBuilder text, int number) {
    return (number < 10 ? text.append('0') : text).append(number);
  }

  private static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
