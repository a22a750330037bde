package io.distributary.sandbox;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** JSON over plain HTTP, as Connect and Elasticsearch speak it. */
public final class Http {
  /** Keeps every digit of a number. */
  public static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final String baseUrl;
  private final String[] headers;

  /** The server answered with a status of 300 or more. */
  public static final class Refusal extends SandboxException {
    private static final long serialVersionUID = 1L;

    private final int status;

    private Refusal(String request, int status, String body) {
      super(request + " gave " + status + ": " + body);
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  public Http(String baseUrl) {
    this(baseUrl, "Content-Type", "application/json");
  }

  private Http(String baseUrl, String... headers) {
    this.baseUrl = baseUrl;
    this.headers = headers;
  }

  public Http withLogin(String user, String password) {
    byte[] login = (user + ":" + password).getBytes(StandardCharsets.UTF_8);
    String basic = "Basic " + Base64.getEncoder().encodeToString(login);
    return new Http(baseUrl, headers[0], headers[1], "Authorization", basic);
  }

  public JsonNode get(String path) {
    return send("GET", path);
  }

  public JsonNode send(String method, String path) {
    return send(method, path, "");
  }

  /** A string is sent as it is, anything else as JSON. */
  public JsonNode send(String method, String path, Object body) {
    String text = body instanceof String string ? string : JSON.valueToTree(body).toString();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(baseUrl + path))
            .timeout(Await.DEADLINE)
            .headers(headers)
            .method(method, BodyPublishers.ofString(text))
            .build();
    HttpResponse<String> response = Io.get(() -> CLIENT.send(request, BodyHandlers.ofString()));
    if (response.statusCode() >= 300) {
      throw new Refusal(method + " " + path, response.statusCode(), response.body());
    }
    return Io.get(() -> JSON.readTree(response.body()));
  }
}
