package io.distributary.cli.installation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.base.UnavailableException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one request that the commands make of Kafka Connect. It changes nothing. */
final class ConnectApi {
  static final String LOGIN_VARIABLE = "DISTRIBUTARY_CONNECT_LOGIN";

  private static final Pattern URL =
      Pattern.compile("(?i)(?<scheme>https?://)(?:(?<login>.*)@)?(?<rest>.*?)(?:/connectors)?/*");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String address;
  private final HttpRequest request;
  private final Duration timeout;

  ConnectApi(String url, Duration timeout) {
    this.timeout = timeout;
    Matcher parts = URL.matcher(url.strip());
    try {
      if (!parts.matches()) {
        throw new IllegalArgumentException();
      }
      address = parts.group("scheme") + parts.group("rest");
      HttpRequest.Builder builder =
          HttpRequest.newBuilder(URI.create(address + "/connectors?expand=info&expand=status"));
      String login =
          parts.group("login") == null
              ? System.getenv(LOGIN_VARIABLE)
              : URLDecoder.decode(parts.group("login").replace("+", "%2B"), UTF_8);
      if (login != null) {
        builder.header(
            "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
      }
      request = builder.build();
    } catch (IllegalArgumentException quotesTheUrl) {
      throw new UsageException(
          "Write Connect's URL as http://host:8083, with no underscore in the host's name, and"
              + " put any user:password in "
              + LOGIN_VARIABLE);
    }
  }

  /** Without the login. */
  String address() {
    return address;
  }

  boolean hasLogin() {
    return request.headers().firstValue("Authorization").isPresent();
  }

  /** Each connector's {@code info} and {@code status}, by name. */
  JsonNode connectors() {
    HttpResponse<String> response = send();
    int status = response.statusCode();
    if (status == 401 || status == 403) {
      throw failure(
          "refuses the login (HTTP " + status + "); set " + LOGIN_VARIABLE + "=user:password");
    }
    if (status != 200) {
      throw failure("answers with HTTP " + status + "; is that a worker's REST API, and is it up?");
    }
    try {
      JsonNode connectors = new ObjectMapper().readTree(response.body());
      if (connectors.isObject()) {
        return connectors;
      }
    } catch (JsonProcessingException quotesTheReply) {
      throw failure("answers with something other than JSON; is that a worker's REST API?");
    }
    throw failure("does not list connectors; is that a worker's REST API?");
  }

  private HttpResponse<String> send() {
    // The request's own timeout would not cover the body.
    CompletableFuture<HttpResponse<String>> reply =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    try {
      return reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw failure("is unreachable (" + e.getCause() + ")");
    } catch (TimeoutException | InterruptedException e) {
      reply.cancel(true);
      throw failure("did not answer within " + timeout.toSeconds() + " s");
    }
  }

  private UnavailableException failure(String what) {
    return new UnavailableException("Connect at " + address + " " + what);
  }
}
