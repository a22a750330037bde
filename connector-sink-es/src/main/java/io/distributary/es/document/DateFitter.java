package io.distributary.es.document;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.protocol.Value;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spells MySQL's dates and times as a date field's format wants them. */
final class DateFitter {
  private static final Pattern ZERO_DATE =
      Pattern.compile("\\d{4}-(00-\\d\\d|\\d\\d-00)([T ][\\d:.Z+-]*)?");
  private static final Pattern MYSQL_DATE =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)(Z|[+-]\\d\\d:\\d\\d)?)?");
  private static final int DATE_LENGTH = "2026-03-01".length();
  private static final Set<String> ISO_FORMATS =
      Set.of("date_optional_time", "date_optional_time_nanos", "iso8601");
  private static final Map<String, String> NAMED_FORMATS =
      Map.ofEntries(
          Map.entry("year", "uuuu"),
          Map.entry("year_month", "uuuu-MM"),
          Map.entry("year_month_day", "uuuu-MM-dd"),
          Map.entry("date", "uuuu-MM-dd"),
          Map.entry("date_hour", "uuuu-MM-dd'T'HH"),
          Map.entry("date_hour_minute", "uuuu-MM-dd'T'HH:mm"),
          Map.entry("date_hour_minute_second", "uuuu-MM-dd'T'HH:mm:ss"),
          Map.entry("date_hour_minute_second_millis", "uuuu-MM-dd'T'HH:mm:ss.SSS"),
          Map.entry("date_hour_minute_second_fraction", "uuuu-MM-dd'T'HH:mm:ss.SSSSSS"),
          Map.entry("date_time", "uuuu-MM-dd'T'HH:mm:ss.SSSSSSXXX"),
          Map.entry("date_time_no_millis", "uuuu-MM-dd'T'HH:mm:ssXXX"),
          Map.entry("basic_date", "uuuuMMdd"),
          Map.entry("basic_date_time", "uuuuMMdd'T'HHmmss.SSSX"),
          Map.entry("basic_date_time_no_millis", "uuuuMMdd'T'HHmmssX"),
          Map.entry("ordinal_date", "uuuu-DDD"),
          Map.entry("basic_ordinal_date", "uuuuDDD"));
  private static final List<ChronoUnit> UNITS =
      List.of(
          ChronoUnit.MICROS,
          ChronoUnit.MILLIS,
          ChronoUnit.SECONDS,
          ChronoUnit.MINUTES,
          ChronoUnit.HOURS,
          ChronoUnit.DAYS);
  private static final ZonedDateTime PROBE =
      ZonedDateTime.of(2001, 2, 3, 0, 0, 0, 0, ZoneOffset.UTC);

  /** One of a format's alternatives, and the smallest unit that it shows. */
  private record Spelling(Function<ZonedDateTime, Value> spell, ChronoUnit finest) {
    static Spelling of(Function<ZonedDateTime, Value> spell) {
      return new Spelling(
          spell,
          UNITS.stream()
              .filter(unit -> !spell.apply(PROBE.plus(1, unit)).equals(spell.apply(PROBE)))
              .findFirst()
              .orElse(ChronoUnit.FOREVER));
    }
  }

  /** Empty if the field takes ISO 8601, or no format that is known here. */
  private final List<Spelling> spellings = new ArrayList<>();

  private final boolean dropsImpossibleDays;

  /** MySQL can be set to store 30 February, and its own rows must all be taken. */
  DateFitter(JsonNode field, boolean fromMySql) {
    this.dropsImpossibleDays = fromMySql && !field.path("ignore_malformed").asBoolean();
    Locale locale = Locale.forLanguageTag(field.path("locale").asText("en").replace('_', '-'));
    for (String format : field.path("format").asText("iso8601").split("\\|\\|", -1)) {
      String name = format.strip().replaceFirst("^(strict_|8)", "");
      if (ISO_FORMATS.contains(name)) {
        spellings.clear();
        return;
      }
      try {
        spellings.add(Spelling.of(speller(name, locale)));
      } catch (IllegalArgumentException | DateTimeException anotherNamedFormat) {
        // Values are spelled in one of the other alternatives, or left as they are.
      }
    }
  }

  private static Function<ZonedDateTime, Value> speller(String format, Locale locale) {
    if (format.equals("epoch_millis")) {
      return time -> Value.of(time.toInstant().toEpochMilli());
    }
    if (format.equals("epoch_second")) {
      return time -> Value.of(time.toEpochSecond());
    }
    DateTimeFormatter formatter =
        DateTimeFormatter.ofPattern(NAMED_FORMATS.getOrDefault(format, format), locale)
            .withZone(ZoneOffset.UTC);
    return time -> Value.of(formatter.format(time));
  }

  Value fit(Value date) {
    if (date.kind() != Value.Kind.STRING) {
      return date;
    }
    String text = date.text();
    if (text.contains("-00") && ZERO_DATE.matcher(text).matches()) {
      return Value.NULL;
    }
    if (!spellings.isEmpty() || dropsImpossibleDays) {
      Matcher parts = MYSQL_DATE.matcher(text);
      try {
        LocalDate day = parts.matches() ? LocalDate.parse(parts.group(1)) : null;
        if (day != null && !spellings.isEmpty()) {
          return spelled(day, parts.group(2), parts.group(3));
        }
      } catch (DateTimeException e) {
        return dropsImpossibleDays ? Value.NULL : date;
      }
    }
    return spellings.isEmpty() && text.indexOf(' ') == DATE_LENGTH
        ? Value.of(text.replaceFirst(" ", "T"))
        : date;
  }

  /** In the first alternative that shows all of the value, or else in the one that shows most. */
  private Value spelled(LocalDate day, @Nullable String clock, @Nullable String offset) {
    LocalTime time = clock == null ? LocalTime.MIDNIGHT : LocalTime.parse(clock);
    ChronoUnit needed =
        clock == null
            ? ChronoUnit.DAYS
            : Stream.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS)
                .filter(unit -> time.truncatedTo(unit).equals(time))
                .findFirst()
                .orElse(ChronoUnit.MICROS);
    Spelling best = spellings.get(0);
    for (Spelling spelling : spellings) {
      if (best.finest.compareTo(needed) > 0 && spelling.finest.compareTo(best.finest) < 0) {
        best = spelling;
      }
    }
    return best.spell.apply(
        ZonedDateTime.of(day, time, offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset)));
  }
}
