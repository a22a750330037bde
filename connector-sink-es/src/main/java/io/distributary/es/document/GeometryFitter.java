package io.distributary.es.document;

import io.distributary.protocol.Value;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Spells MySQL's spatial values, which are base64 of an SRID and WKB, for a spatial field. MySQL
 * stores the longitude first, whatever the axis order of its functions. Other values stay as they
 * are.
 */
final class GeometryFitter {
  private static final List<String> TYPES =
      List.of(
          "POINT",
          "LINESTRING",
          "POLYGON",
          "MULTIPOINT",
          "MULTILINESTRING",
          "MULTIPOLYGON",
          "GEOMETRYCOLLECTION");
  private static final int DEEPEST_COLLECTION = 100;

  private final ByteBuffer wkb;
  private final List<Map<String, Double>> points = new ArrayList<>();

  private GeometryFitter(byte[] bytes) {
    this.wkb = ByteBuffer.wrap(bytes).position(Integer.BYTES);
  }

  /** As well-known text. */
  static Value shape(Value value) {
    return fit(value, false);
  }

  /** A point as latitude and longitude, and a multipoint as an array of those. */
  static Value point(Value value) {
    return fit(value, true);
  }

  private static Value fit(Value value, boolean asPoints) {
    if (value.kind() != Value.Kind.STRING) {
      return value;
    }
    try {
      // A NOT NULL column that was added to a filled table holds no bytes.
      if (value.text().isEmpty()) {
        return Value.NULL;
      }
      GeometryFitter reader = new GeometryFitter(Base64.getDecoder().decode(value.text()));
      String text = reader.geometry(true, 0);
      if (reader.wkb.hasRemaining()) {
        return value;
      }
      if (reader.points.isEmpty()) {
        return Value.NULL;
      }
      if (asPoints && text.startsWith("POINT")) {
        return Value.of(reader.points.get(0));
      }
      return Value.of(asPoints && text.startsWith("MULTIPOINT") ? reader.points : text);
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | BufferUnderflowException noGeometry) {
      return value;
    }
  }

  private String geometry(boolean named, int depth) {
    if (depth > DEEPEST_COLLECTION) {
      throw new IllegalArgumentException();
    }
    wkb.order(wkb.get() == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    String type = TYPES.get(wkb.getInt() - 1);
    String text =
        switch (type) {
          case "POINT" -> named ? "(" + coordinates() + ")" : coordinates();
          case "LINESTRING" -> list(this::coordinates);
          case "POLYGON" -> list(() -> list(this::coordinates));
          default -> list(() -> geometry(type.equals("GEOMETRYCOLLECTION"), depth + 1));
        };
    return named ? type + " " + text : text;
  }

  private String list(Supplier<String> item) {
    StringJoiner items = new StringJoiner(", ", "(", ")").setEmptyValue("EMPTY");
    for (int left = wkb.getInt(); left > 0; left--) {
      items.add(item.get());
    }
    return items.toString();
  }

  private String coordinates() {
    double x = wkb.getDouble();
    double y = wkb.getDouble();
    points.add(new TreeMap<>(Map.of("lon", x, "lat", y)));
    return BigDecimal.valueOf(x).toPlainString() + " " + BigDecimal.valueOf(y).toPlainString();
  }
}
