package io.distributary.sink.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Value;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** What a converter made of a key or value, as JSON. */
public final class ConnectJson {
  private ConnectJson() {}

  /** Bytes and strings are taken to be JSON already. */
  public static byte[] bytes(@Nullable Schema schema, Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    return value instanceof String text ? text.getBytes(UTF_8) : Value.of(value).utf8();
  }
}
