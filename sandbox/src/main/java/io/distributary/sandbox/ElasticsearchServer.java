package io.distributary.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** One node of Elasticsearch or OpenSearch. */
public final class ElasticsearchServer extends ServerProcess {
  private static final Pattern STARTED = Pattern.compile("(?m) started( \\{|$)");
  private static final int NOBODY = 65_534;

  private final SearchFlavor flavor;
  private final int transportPort = Ports.free();
  private final Map<String, Object> settings = new LinkedHashMap<>();
  private final Map<String, String> files = new LinkedHashMap<>();
  private String heap = Jvm.fullSpeed() ? "1g" : "512m";

  public ElasticsearchServer() {
    this(SearchFlavor.selected());
  }

  public ElasticsearchServer(SearchFlavor flavor) {
    super(flavor.title());
    this.flavor = flavor;
    settings.put("network.host", host());
    settings.put("http.port", port());
    settings.put("transport.port", transportPort);
    settings.put("node.name", "node-" + port());
    settings.put("discovery.type", "single-node");
    if (flavor == SearchFlavor.ELASTICSEARCH_8) {
      settings.put("xpack.security.enabled", false);
    }
    settings.put("cluster.routing.allocation.disk.threshold_enabled", false);
  }

  /** A line of {@code elasticsearch.yml}: a string, number, boolean or list. */
  public ElasticsearchServer setting(String name, Object value) {
    settings.put(name, value);
    return this;
  }

  /** A file in the configuration folder, such as a certificate or {@code roles.yml}. */
  public ElasticsearchServer file(String name, String text) {
    files.put(name, text);
    return this;
  }

  public ElasticsearchServer heap(String size) {
    heap = size;
    return this;
  }

  public String nodeName() {
    return String.valueOf(settings.get("node.name"));
  }

  /** For other nodes' {@code discovery.seed_hosts}. */
  public String transportAddress() {
    return host() + ":" + transportPort;
  }

  public String url() {
    return (isSet("xpack.security.http.ssl.enabled", "true") ? "https://" : "http://") + address();
  }

  /** The REST API of a node that has neither TLS nor users. */
  public Http http() {
    return new Http(url());
  }

  /** One of the node's programs: {@code tool("elasticsearch-users").add("useradd", ...).run()}. */
  public ExternalCommand tool(String name) {
    Path home = install();
    ExternalCommand command = new ExternalCommand();
    if (Workspace.IS_ROOT) {
      // Elasticsearch refuses to run as root.
      new ExternalCommand("chown", "-R", NOBODY + ":" + NOBODY, home).run();
      command.add("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    }
    String prefix = flavor.isOpenSearch() ? "OPENSEARCH_" : "ES_";
    return command
        .add(flavor.program(home, name))
        .env(prefix + "JAVA_HOME", flavor.javaHome())
        .env(prefix + "TMPDIR", home.resolve("tmp"))
        .env("CLI_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.io.tmpdir=tmp")
        .in(home);
  }

  @Override
  public ElasticsearchServer start() {
    super.start();
    return this;
  }

  @Override
  protected ExternalCommand prepare() {
    return tool(flavor.product());
  }

  @Override
  protected void afterStart() {
    // The node attaches to itself through a socket in /tmp, which a killed JVM would leave there.
    ProcessHandle.of(pid()).stream()
        .flatMap(ProcessHandle::descendants)
        .forEach(jvm -> Io.run(() -> Files.deleteIfExists(Path.of("/tmp/.java_pid" + jvm.pid()))));
  }

  @Override
  protected boolean isReady(String log) {
    return STARTED.matcher(log).find()
        && (!isSet("discovery.type", "single-node")
            || flavor == SearchFlavor.ELASTICSEARCH_9
            || log.contains("indices into cluster_state"));
  }

  private boolean isSet(String name, String value) {
    return String.valueOf(settings.get(name)).equals(value);
  }

  /** Each node has a copy of the distribution, since the user nobody cannot read root's cache. */
  private Path install() {
    Path home = folder().resolve("home");
    Path original = flavor.distribution();
    if (!Files.exists(home)) {
      new ExternalCommand("cp", "-r", original, home).run();
      Io.run(() -> Files.createDirectory(home.resolve("tmp")));
    }
    Path config = home.resolve("config");
    // A JSON object is valid YAML, so no YAML library is needed.
    Io.run(
        () -> Http.JSON.writeValue(config.resolve(flavor.product() + ".yml").toFile(), settings));
    Io.write(
        config.resolve("jvm.options"),
        "-Xms%1$s\n-Xmx%1$s\n-Djava.io.tmpdir=%2$s\n%3$s\n%4$s\n"
            .formatted(
                heap,
                home.resolve("tmp"),
                String.join("\n", Jvm.options()),
                String.join("\n", flavor.jvmOptions())));
    files.forEach((name, text) -> Io.write(config.resolve(name), text));
    return home;
  }
}
