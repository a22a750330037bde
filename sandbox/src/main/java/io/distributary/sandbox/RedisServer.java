package io.distributary.sandbox;

import java.util.ArrayList;
import java.util.List;

/** Redis. By default it saves nothing: add {@code --appendonly yes} for data to outlive a stop. */
public final class RedisServer extends ServerProcess {
  private final List<String> options = new ArrayList<>();
  private String configFile = "";

  /** Takes command-line words, which override the defaults: {@code "--requirepass", "x"}. */
  public RedisServer(String... options) {
    super("Redis");
    options(options);
  }

  public RedisServer options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** Starts from a configuration file with this text, which Redis (a Sentinel) may rewrite. */
  public RedisServer configFile(String text) {
    configFile = Io.write(folder().resolve("redis.conf"), text).toString();
    return this;
  }

  /** {@code redis-cli}, aimed at no server yet. */
  public static ExternalCommand cli(Object... arguments) {
    return RedisFlavor.usual().sibling("redis-cli").command(arguments);
  }

  /** Runs one command through {@code redis-cli} and returns the reply's text. */
  public String call(String... words) {
    return cli("-h", host(), "-p", port(), List.of(words)).run().strip();
  }

  public String url() {
    return "redis://" + address();
  }

  @Override
  public RedisServer start() {
    super.start();
    return this;
  }

  @Override
  protected ExternalCommand prepare() {
    return RedisFlavor.selected()
        .server()
        .add(configFile.isEmpty() ? List.of() : List.of(configFile))
        .add("--bind", host(), "--port", port(), "--dir", folder(), "--save", "", options);
  }

  @Override
  protected boolean isReady(String log) {
    return log.contains("Ready to accept connections") || log.contains("Sentinel ID is");
  }
}
