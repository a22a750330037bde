package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Date;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes Java values in the protocol's spellings. */
final class JsonOutput {
  private static final int PLAIN_SCALE = 100;
  private static final ObjectMapper MAPPER = new ObjectMapper().registerModule(spellings());

  private JsonOutput() {}

  static byte[] write(@Nullable Object value) {
    // The mapper's set-up costs more than a short scalar does.
    if (value instanceof String text && needsNoEscapes(text)) {
      return ('"' + text + '"').getBytes(US_ASCII);
    }
    if (value instanceof Long || value instanceof Integer) {
      return value.toString().getBytes(US_ASCII);
    }
    if (value instanceof BigDecimal number && Math.abs((long) number.scale()) < PLAIN_SCALE) {
      return number.toPlainString().getBytes(US_ASCII);
    }
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new BadRecordException("a value has no JSON form: " + e.getOriginalMessage());
    }
  }

  private static boolean needsNoEscapes(String text) {
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        return false;
      }
    }
    return true;
  }

  private static SimpleModule spellings() {
    SimpleModule module = new SimpleModule();
    raw(module, Value.class, Value::json);
    raw(module, Row.class, row -> row.json().json());
    raw(module, Double.class, JsonOutput::finite);
    raw(module, Float.class, JsonOutput::finite);
    text(module, LocalDate.class, DateTimeFormatter.ISO_LOCAL_DATE::format);
    text(module, LocalTime.class, DateTimeFormatter.ISO_LOCAL_TIME::format);
    text(module, LocalDateTime.class, DateTimeFormatter.ISO_LOCAL_DATE_TIME::format);
    text(module, Instant.class, DateTimeFormatter.ISO_INSTANT::format);
    text(module, OffsetDateTime.class, DateTimeFormatter.ISO_INSTANT::format);
    text(module, ZonedDateTime.class, DateTimeFormatter.ISO_INSTANT::format);
    raw(
        module,
        Date.class,
        date -> {
          throw new IllegalArgumentException(
              "a java.util.Date does not say whether it is a date, a local time or an instant;"
                  + " use java.time");
        });
    return module;
  }

  private static String finite(Number number) {
    if (!Double.isFinite(number.doubleValue())) {
      throw new IllegalArgumentException("JSON has no NaN or infinity");
    }
    return number.toString();
  }

  private static <T> void text(SimpleModule module, Class<T> type, Function<T, String> text) {
    raw(module, type, value -> '"' + text.apply(value) + '"');
  }

  private static <T> void raw(SimpleModule module, Class<T> type, Function<T, String> json) {
    module.addSerializer(
        type,
        new JsonSerializer<T>() {
          @Override
          public void serialize(T value, JsonGenerator out, SerializerProvider provider)
              throws IOException {
            out.writeRawValue(json.apply(value));
          }
        });
  }
}
