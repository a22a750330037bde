package io.distributary.es.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.protocol.Value;
import java.io.IOException;

/** The JSON of requests and replies. Numbers keep every digit. */
public final class RestJson {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .disable(JsonFactory.Feature.CHARSET_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  /** Reads from a parser that stands before the first token. */
  public interface Reading<T> {
    T from(JsonParser parser) throws IOException;
  }

  private RestJson() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static JsonNode tree(Value value) {
    return read(value.array(), value.offset(), value.length(), MAPPER::readTree);
  }

  /** For a setting. The exception says where the text is malformed. */
  public static JsonNode parse(String json) throws JsonProcessingException {
    return MAPPER.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(json);
  }

  /** The same text for all spellings of the same JSON. */
  public static String canonical(JsonNode json) {
    try {
      return MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED).writeValueAsString(json);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  public static JsonNode tree(String json) {
    return tree(json.getBytes(UTF_8));
  }

  static JsonNode tree(byte[] json) {
    JsonNode tree = read(json, 0, json.length, MAPPER::readTree);
    return tree == null ? MAPPER.missingNode() : tree;
  }

  public static <T> T read(byte[] json, int offset, int length, Reading<T> reading) {
    try (JsonParser parser = MAPPER.createParser(json, offset, length)) {
      return reading.from(parser);
    } catch (IOException quotesTheReply) {
      throw foreignReply();
    }
  }

  public static SettingException foreignReply() {
    return new SettingException(
        ConnectionSettings.URL, "the server does not answer as Elasticsearch does; check the port");
  }
}
