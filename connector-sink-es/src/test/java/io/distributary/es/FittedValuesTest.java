package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** MySQL's values in fields that the user has mapped. */
class FittedValuesTest extends SinkFixture {
  private static final List<String> ID = List.of("id");

  /** As the source publishes it: type codes and counts are integers, and coordinates doubles. */
  static String geometry(Number... parts) {
    ByteBuffer bytes = ByteBuffer.allocate(400).order(ByteOrder.LITTLE_ENDIAN).putInt(4326);
    for (Number part : parts) {
      if (part instanceof Byte type) {
        bytes.put((byte) 1).putInt(type);
      } else if (part instanceof Integer count) {
        bytes.putInt(count);
      } else {
        bytes.putDouble(part.doubleValue());
      }
    }
    return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), bytes.position()));
  }

  @Test
  void datesAreSpelledInTheFieldsFormat() {
    String micros = "2026-03-01T10:20:30.123456";
    // A format, a value, and the instant at which a search must find it.
    List<List<String>> cases =
        List.of(
            List.of("yyyy-MM-dd HH:mm:ss", "2026-03-01T10:20:30", "2026-03-01T10:20:30Z"),
            List.of("yyyy-MM-dd HH:mm:ss", "2026-03-01", "2026-03-01T00:00:00Z"),
            List.of("yyyy-MM-dd HH:mm:ss", "2026-03-01T18:20:30+08:00", "2026-03-01T10:20:30Z"),
            List.of(
                "yyyy-MM-dd||yyyy-MM-dd HH:mm:ss||epoch_millis",
                micros,
                "2026-03-01T10:20:30.123Z"),
            List.of("dd MMM yyyy", micros, "2026-03-01T00:00:00Z"),
            List.of("dd/MM/yyyy", "01/03/2026", "2026-03-01T00:00:00Z"),
            List.of("epoch_second", "2026-03-01T10:20:30Z", "2026-03-01T10:20:30Z"),
            List.of("strict_date_time", micros, "2026-03-01T10:20:30.123Z"),
            List.of("date_time_no_millis", micros, "2026-03-01T10:20:30Z"),
            List.of("date_hour_minute_second_fraction", micros, "2026-03-01T10:20:30.123Z"),
            List.of("basic_date_time", micros, "2026-03-01T10:20:30.123Z"),
            List.of("week_date||basic_date", "2026-03-01", "2026-03-01T00:00:00Z"),
            List.of(
                "strict_date_optional_time||epoch_millis",
                "2026-03-01 10:20:30",
                "2026-03-01T10:20:30Z"));
    StringJoiner fields = new StringJoiner(",", "{", "}");
    StringJoiner row = new StringJoiner(",", "{'id':1,", "}");
    for (int i = 0; i < cases.size(); i++) {
      fields.add("'c%d':{'type':'date','format':'%s'}".formatted(i, cases.get(i).get(0)));
      row.add("'c%d':'%s'".formatted(i, cases.get(i).get(1)));
    }
    sendSnapshot(
        ID,
        List.of("id int"),
        row.toString(),
        "{'id':2,'c0':'2025-02-31T00:00:00','c1':'0000-00-00','c12':'2025-02-31'}");
    sink().set("es.index.body", body(fields.toString())).start().catchUp();

    for (int i = 0; i < cases.size(); i++) {
      long ms = Instant.parse(cases.get(i).get(2)).toEpochMilli();
      assertThat(
              found(
                  "{'range':{'c%d':{'gte':'%d','lte':'%2$d','format':'epoch_millis'}}}"
                      .formatted(i, ms)))
          .as("%s", cases.get(i))
          .containsExactly("1");
    }
    assertThat(documents().get("1").path("c0").asText()).isEqualTo("2026-03-01 10:20:30");
    assertThat(documents().get("2")).isEqualTo(json("{'id':2,'c0':null,'c1':null,'c12':null}"));
  }

  @Test
  void pointsAreFoundByDistance() {
    sendSnapshot(
        ID,
        List.of("id int", "at geometry"),
        "{'id':1,'at':'" + geometry((byte) 1, 13.4, 52.5) + "'}",
        "{'id':2,'at':'" + geometry((byte) 1, 52.5, 13.4) + "'}",
        "{'id':3,'at':'" + geometry((byte) 4, 2, (byte) 1, 0.0, 0.0, (byte) 1, 13.41, 52.5) + "'}",
        "{'id':4,'at':'52.5,13.39'}",
        "{'id':5,'at':''}");
    sink().set("es.index.body", body("{'at':{'type':'geo_point'}}")).start().catchUp();

    assertThat(found("{'geo_distance':{'distance':'2km','at':{'lat':52.5,'lon':13.4}}}"))
        .containsExactly("1", "3", "4");
    assertThat(documents())
        .hasSize(5)
        .containsEntry("1", json("{'id':1,'at':{'lat':52.5,'lon':13.4}}"));
  }

  @Test
  void flagsBecomeBooleans() {
    List<String> flags = List.of("1", "-3", "'Y'", "'TRUE'", "true", "0", "0.0", "'n'", "'0'");
    IntStream.range(0, flags.size()).forEach(id -> sendRow(id, "{'on':" + flags.get(id) + "}"));
    sink().set("es.index.body", body("{'on':{'type':'boolean'}}")).start().catchUp();

    assertThat(found("{'term':{'on':true}}")).containsExactly("0", "1", "2", "3", "4");
    assertThat(found("{'term':{'on':false}}")).containsExactly("5", "6", "7", "8");
  }
}
