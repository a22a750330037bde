package io.distributary.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;

/** A Kafka cluster of one KRaft node. {@link #address} is its bootstrap server. */
public final class KafkaBroker extends KafkaProcess {
  public static final String VERSION = "4.4.0";

  private static final String MODULE = "kafka_2.13:" + VERSION;

  private final Path data = folder().resolve("data");

  public KafkaBroker() {
    super("Kafka");
    String controller = host() + ":" + Ports.free();
    set("node.id", 1);
    set("process.roles", "broker,controller");
    set("listeners", "PLAINTEXT://" + address() + ",CONTROLLER://" + controller);
    set("controller.listener.names", "CONTROLLER");
    set("controller.quorum.voters", "1@" + controller);
    set("log.dirs", data);
    set("offsets.topic.replication.factor", 1);
    set("offsets.topic.num.partitions", 1);
    set("transaction.state.log.replication.factor", 1);
    set("transaction.state.log.min.isr", 1);
    set("transaction.state.log.num.partitions", 1);
    set("log.cleaner.dedupe.buffer.size", 8 << 20);
    // Groups form, retention deletes and a killed node rejoins in seconds rather than minutes.
    set("group.initial.rebalance.delay.ms", 0);
    set("group.min.session.timeout.ms", 1000);
    set("log.retention.check.interval.ms", 1000);
    set("log.initial.task.delay.ms", 1000);
    set("broker.heartbeat.interval.ms", 500);
  }

  public KafkaBroker property(String name, Object value) {
    set(name, value);
    return this;
  }

  /** Takes a {@code CreateTopicPolicy} that needs nothing but Kafka's own classes. */
  public KafkaBroker topicPolicy(Class<?> policy) {
    addClassesOf(policy);
    return property("create.topic.policy.class.name", policy.getName());
  }

  @Override
  public KafkaBroker start() {
    super.start();
    return this;
  }

  @Override
  protected ExternalCommand prepare() {
    Path properties = writeProperties();
    if (!Files.exists(data)) {
      java(MODULE, "128m")
          .add("kafka.tools.StorageTool", "format", "--config", properties)
          .add("--cluster-id", "sandbox-" + port())
          .run();
    }
    return java(MODULE, "1g").add("kafka.Kafka", properties);
  }

  @Override
  protected boolean isReady(String log) {
    return log.contains("Kafka Server started");
  }
}
