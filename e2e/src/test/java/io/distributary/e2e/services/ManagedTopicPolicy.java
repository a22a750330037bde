package io.distributary.e2e.services;

import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Runs in a broker, and limits new topics as a managed service does. */
public final class ManagedTopicPolicy implements CreateTopicPolicy {
  static final int LARGEST_MESSAGE = 8 << 20;

  /** A topic with this in its name stands for a service that lets no size be set. */
  static final String FIXED_SIZE = "fixed";

  @Override
  public void validate(RequestMetadata topic) {
    String size = topic.configs().get("max.message.bytes");
    if (size != null
        && (Integer.parseInt(size) > LARGEST_MESSAGE || topic.topic().contains(FIXED_SIZE))) {
      throw new PolicyViolationException("This value of max.message.bytes is not allowed");
    }
    if (topic.configs().containsKey("segment.ms")) {
      throw new PolicyViolationException("segment.ms cannot be set");
    }
    if (topic.numPartitions() > 8) {
      throw new PolicyViolationException("Too many partitions");
    }
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
