package io.distributary.es.client;

import static io.distributary.base.ConnectionSettings.URL;
import static io.distributary.base.ConnectionSettings.USER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.base.SettingException;
import io.distributary.base.TrustSetting;
import io.distributary.base.UnavailableException;
import io.distributary.es.client.ClusterSettings.Login;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.security.cert.CertificateException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.http.ContentTooLongException;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.HttpHost;
import org.apache.http.entity.ContentType;
import org.apache.http.impl.nio.reactor.IOReactorConfig;
import org.apache.http.message.BasicHeader;
import org.apache.http.nio.entity.NByteArrayEntity;
import org.apache.http.util.EntityUtils;
import org.elasticsearch.client.Cancellable;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.Response;
import org.elasticsearch.client.ResponseException;
import org.elasticsearch.client.ResponseListener;
import org.elasticsearch.client.RestClient;
import org.elasticsearch.client.RestClientBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Calls to the cluster. An outage or a refused login becomes an exception here; any other answer is
 * the caller's to judge. The client's own exceptions quote replies, so none is kept as a cause.
 */
public final class Rest implements AutoCloseable {
  private static final ContentType JSON = ContentType.create("application/json");
  private static final ContentType LINES = ContentType.create("application/x-ndjson");

  private final ClusterSettings settings;
  private boolean closed;
  private @Nullable RestClient client;

  public Rest(ClusterSettings settings) {
    this.settings = settings;
  }

  /** A name as one segment of a path. */
  public static String segment(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  public Reply call(String method, String path) {
    return start(method, path, null).await();
  }

  public Reply call(String method, String path, JsonNode body) {
    byte[] json = body.toString().getBytes(UTF_8);
    return start(method, path, new NByteArrayEntity(json, JSON)).await();
  }

  /** Sends lines of JSON without waiting. The array must not change until the call is over. */
  public Call post(String path, byte[] lines, int length) {
    return start("POST", path, new NByteArrayEntity(lines, 0, length, LINES));
  }

  /** The failure for a reply or item that its caller has no remedy for. */
  public RuntimeException failure(String doing, ServerError error) {
    Login login = settings.login();
    String what = "Elasticsearch refused to " + doing + ": " + error.summary();
    return switch (error.kind()) {
      case TRANSIENT, BUSY -> new UnavailableException(what);
      case DENIED ->
          new SettingException(
              login == null ? USER : login.accountSetting(),
              what
                  + ". Grant read, write and manage on distributary-state and on the target indices, also those behind an alias,"
                  + " and for a rebuild also on their names followed by -*");
      default ->
          new SettingException(
              URL, what + ". Check that it names Elasticsearch 8 or 9, or OpenSearch 2 or 3");
    };
  }

  @Override
  public synchronized void close() {
    closed = true;
    closeClient();
  }

  private Call start(String method, String path, @Nullable HttpEntity body) {
    Request request = new Request(method, path);
    request.setEntity(body);
    return new Call(request);
  }

  /** A request under way. */
  public final class Call {
    private final CompletableFuture<Response> answer = new CompletableFuture<>();
    private final Cancellable running;

    private Call(Request request) {
      running =
          client()
              .performRequestAsync(
                  request,
                  new ResponseListener() {
                    @Override
                    public void onSuccess(Response response) {
                      answer.complete(response);
                    }

                    @Override
                    public void onFailure(Exception failure) {
                      if (failure instanceof ResponseException refusal) {
                        answer.complete(refusal.getResponse());
                      } else {
                        answer.completeExceptionally(failure);
                      }
                    }
                  });
    }

    public Reply await() {
      // The client's timeouts are for silence; this one also ends a trickle. Each node gets a try.
      long limitMs = settings.timeout().toMillis() * (settings.nodes().hosts().size() + 1);
      try {
        return checked(answer.get(limitMs, TimeUnit.MILLISECONDS));
      } catch (ExecutionException e) {
        if (e.getCause() instanceof ContentTooLongException) {
          return Reply.tooLarge();
        }
        throw unreachable(e.getCause() == null ? e : e.getCause());
      } catch (TimeoutException | IOException e) {
        cancel();
        throw unreachable(e);
      } catch (InterruptedException e) {
        cancel();
        Thread.currentThread().interrupt();
        throw unreachable(e);
      }
    }

    public void cancel() {
      running.cancel();
    }
  }

  private Reply checked(Response response) throws IOException {
    HttpEntity entity = response.getEntity();
    Reply reply =
        new Reply(
            response.getStatusLine().getStatusCode(),
            entity == null ? new byte[0] : EntityUtils.toByteArray(entity));
    if (reply.refusesLogin()) {
      Login login = settings.login();
      throw login == null
          ? new SettingException(
              USER, "Elasticsearch wants a login; set a user and password, or an API key")
          : new SettingException(
              login.secretSetting(), "Elasticsearch refused the login; correct it");
    }
    return reply;
  }

  private RuntimeException unreachable(Throwable failure) {
    String nodes = "Elasticsearch at " + settings.nodes().hosts();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SSLPeerUnverifiedException) {
        return new SettingException(
            URL, nodes + " has a certificate for another host name; use a name that it lists");
      }
      if (cause instanceof CertificateException) {
        return new SettingException(
            TrustSetting.CA,
            nodes + " has an expired or untrusted certificate; give the authority that signed it");
      }
    }
    return new UnavailableException(
        nodes
            + " does not answer ("
            + failure.getClass().getSimpleName()
            + "); check that it runs, and the host, the port and http or https");
  }

  /** The client's I/O threads end for good after some errors, so a stopped one is replaced. */
  private synchronized RestClient client() {
    if (closed) {
      throw new UnavailableException("the connection to Elasticsearch is closed");
    }
    if (client == null || !client.isRunning()) {
      closeClient();
      client = build();
    }
    return client;
  }

  private void closeClient() {
    try {
      if (client != null) {
        client.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RestClient build() {
    int timeoutMs = (int) settings.timeout().toMillis();
    RestClientBuilder builder =
        RestClient.builder(settings.nodes().hosts().toArray(HttpHost[]::new))
            .setRequestConfigCallback(
                request ->
                    request
                        // A redirect would take the login to another host.
                        .setRedirectsEnabled(false)
                        .setConnectTimeout(timeoutMs)
                        .setSocketTimeout(timeoutMs)
                        .setConnectionRequestTimeout(timeoutMs))
            .setHttpClientConfigCallback(
                http ->
                    http.setSSLContext(settings.tls())
                        .setDefaultIOReactorConfig(
                            IOReactorConfig.custom()
                                .setIoThreadCount(1)
                                .setSelectInterval(100)
                                .build()));
    if (!settings.nodes().pathPrefix().isEmpty()) {
      builder.setPathPrefix(settings.nodes().pathPrefix());
    }
    Login login = settings.login();
    if (login != null) {
      builder.setDefaultHeaders(
          new Header[] {new BasicHeader("Authorization", login.header().value())});
    }
    return builder.build();
  }
}
