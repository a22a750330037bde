package io.distributary.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/**
 * A distributed Connect worker, with JSON converters by default as in Kafka's own distribution.
 * Workers with the same broker and cluster name form one cluster.
 */
public final class ConnectWorker extends KafkaProcess {
  public static final String OLDEST_VERSION = "3.9.2";

  private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
  private static final String JMX = "-Dcom.sun.management.jmxremote.";
  private static final int SECONDS_TO_STOP = 15;

  private final Path plugins = Io.get(() -> Files.createDirectory(folder().resolve("plugins")));
  private final int jmxPort = Ports.free();
  private final List<String> jvmOptions = new ArrayList<>();
  private String version = KafkaBroker.VERSION;
  private String heap = "1g";

  public ConnectWorker(KafkaBroker broker, String cluster) {
    super("Connect worker");
    set("bootstrap.servers", broker.address());
    set("group.id", cluster);
    set("listeners", url());
    set("rest.advertised.host.name", host());
    set("key.converter", JSON_CONVERTER);
    set("value.converter", JSON_CONVERTER);
    set("plugin.path", plugins);
    set("plugin.discovery", "service_load");
    for (String store : List.of("config", "offset", "status")) {
      set(store + ".storage.topic", cluster + "-" + store);
      set(store + ".storage.replication.factor", 1);
    }
    set("offset.storage.partitions", 1);
    set("status.storage.partitions", 1);
    set("scheduled.rebalance.max.delay.ms", 0);
    sessionTimeout(10);
  }

  /** Kafka's version, such as {@link #OLDEST_VERSION}. */
  public ConnectWorker version(String kafkaVersion) {
    version = kafkaVersion;
    return this;
  }

  public ConnectWorker heap(String size) {
    heap = size;
    return this;
  }

  public ConnectWorker jvmOptions(String... more) {
    jvmOptions.addAll(List.of(more));
    return this;
  }

  public ConnectWorker timeZone(String zoneId) {
    return jvmOptions("-Duser.timezone=" + zoneId);
  }

  public ConnectWorker property(String name, Object value) {
    set(name, value);
    return this;
  }

  /** How long a dead or frozen worker keeps its tasks, and its sink tasks their partitions. */
  public ConnectWorker sessionTimeout(int seconds) {
    for (String client : List.of("", "consumer.")) {
      set(client + "session.timeout.ms", seconds * 1000);
      set(client + "heartbeat.interval.ms", 500);
    }
    return this;
  }

  /** Opens JMX on loopback, for {@link #jmxUrl} and {@link #connectJmx}. */
  public ConnectWorker withJmx() {
    return jvmOptions(JMX + "port=" + jmxPort, JMX + "rmi.port=" + jmxPort, JMX + "host=" + host())
        .jvmOptions(JMX + "authenticate=false", JMX + "ssl=false")
        .jvmOptions("-Djava.rmi.server.hostname=" + host());
  }

  /** Installs a Confluent Hub archive. */
  public ConnectWorker install(Path archive) {
    HubArchive.install(archive, plugins);
    return this;
  }

  /** Adds a folder of JARs as a plugin, such as {@link MavenArtifacts#plugin} gives. */
  public ConnectWorker plugin(Path jars) {
    return plugin(String.valueOf(jars.getFileName()), jars);
  }

  public ConnectWorker plugin(String name, Path jars) {
    Io.run(() -> Files.createSymbolicLink(plugins.resolve(name), jars.toAbsolutePath()));
    return this;
  }

  public String url() {
    return "http://" + address();
  }

  public ConnectClient client() {
    return new ConnectClient(url());
  }

  public String jmxUrl() {
    return "service:jmx:rmi:///jndi/rmi://" + host() + ":" + jmxPort + "/jmxrmi";
  }

  @SuppressWarnings("BanJNDI") // The address is that of our own child process.
  public JMXConnector connectJmx() {
    return Io.get(() -> JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl())));
  }

  /**
   * Lets shutdown hooks run, such as a profiler's, and kills the worker if they do not end. Jetty's
   * and Connect's hooks both stop the REST server, and now and then the worker hangs there.
   */
  public void stopOrKill() {
    if (isRunning()) {
      ProcessHandle process = ProcessHandle.of(pid()).orElseThrow();
      process.destroy();
      process.onExit().completeOnTimeout(process, SECONDS_TO_STOP, TimeUnit.SECONDS).join();
    }
    kill();
  }

  @Override
  public ConnectWorker start() {
    super.start();
    return this;
  }

  @Override
  protected ExternalCommand prepare() {
    return java("connect-runtime:" + version, heap)
        .add(jvmOptions, "org.apache.kafka.connect.cli.ConnectDistributed", writeProperties());
  }

  @Override
  protected boolean isReady(String log) {
    return log.contains("Kafka Connect started")
        && new Http(url()).get("/health").path("status").asText().equals("healthy");
  }
}
