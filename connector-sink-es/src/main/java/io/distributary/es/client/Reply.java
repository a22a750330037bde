package io.distributary.es.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.distributary.base.SettingException;
import io.distributary.protocol.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.http.HttpStatus;

/** The cluster's answer to one request. */
public final class Reply {

  private final int status;
  private final byte[] body;

  Reply(int status, byte[] body) {
    this.status = status;
    this.body = body;
  }

  /** Stands for a reply that was too large to take; the remedy is that for too large a request. */
  static Reply tooLarge() {
    return new Reply(HttpStatus.SC_REQUEST_TOO_LONG, new byte[0]);
  }

  public int status() {
    return status;
  }

  public boolean isOk() {
    return status < HttpStatus.SC_MULTIPLE_CHOICES;
  }

  public boolean isTooLarge() {
    return status == HttpStatus.SC_REQUEST_TOO_LONG;
  }

  /** Amazon's service answers with 401 to a path that it does not offer, whoever asks. */
  boolean refusesLogin() {
    return status == HttpStatus.SC_UNAUTHORIZED
        && !new String(body, UTF_8).contains("Your request: '");
  }

  public JsonNode json() {
    return RestJson.tree(body);
  }

  public ServerError error() {
    try {
      return ServerError.of(status, json().path("error"));
    } catch (SettingException fromAProxy) {
      return ServerError.of(status, MissingNode.getInstance());
    }
  }

  /** Reads each object of the reply's one array, which has an object for each that was sent. */
  public <T> List<T> items(String array, int expected, RestJson.Reading<T> item) {
    List<T> items = new ArrayList<>(expected);
    RestJson.read(
        body,
        0,
        body.length,
        parser -> {
          parser.nextToken();
          for (String name; (name = parser.nextFieldName()) != null; ) {
            if (parser.nextToken() == JsonToken.START_ARRAY && name.equals(array)) {
              while (parser.nextToken() == JsonToken.START_OBJECT) {
                items.add(item.from(parser));
              }
            } else {
              parser.skipChildren();
            }
          }
          return items;
        });
    if (items.size() != expected) {
      throw RestJson.foreignReply();
    }
    return items;
  }

  /** The bytes of the object that the parser stands on, for {@link Value#parse}. */
  public byte[] rawObject(JsonParser parser) throws IOException {
    int start = (int) parser.currentTokenLocation().getByteOffset();
    parser.skipChildren();
    return Arrays.copyOfRange(body, start, (int) parser.currentTokenLocation().getByteOffset() + 1);
  }
}
