package io.distributary.base;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An MXBean under {@code io.distributary:type=...}. Metrics never fail a task. */
public final class MetricsRegistration implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(MetricsRegistration.class);
  private static final Pattern PLAIN = Pattern.compile("[\\w.-]+");
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  // A task can start before its predecessor has stopped, which must then leave the name alone.
  private static final Map<String, MetricsRegistration> holders = new HashMap<>();

  private final String name;

  private MetricsRegistration(String name) {
    this.name = name;
  }

  /** The name lists the tags in alphabetical order, after the type. */
  public static MetricsRegistration register(Object bean, String type, Map<String, String> tags) {
    MetricsRegistration registration =
        new MetricsRegistration(
            new TreeMap<>(tags)
                .entrySet().stream()
                    .map(tag -> "," + tag.getKey() + "=" + quote(tag.getValue()))
                    .collect(Collectors.joining("", "io.distributary:type=" + type, "")));
    synchronized (holders) {
      try {
        ObjectName name = new ObjectName(registration.name);
        if (SERVER.isRegistered(name)) {
          SERVER.unregisterMBean(name);
        }
        SERVER.registerMBean(bean, name);
        holders.put(registration.name, registration);
      } catch (JMException e) {
        log.warn("Cannot publish the metrics {}", registration.name, e);
      }
    }
    return registration;
  }

  @Override
  public void close() {
    synchronized (holders) {
      try {
        if (holders.remove(name, this)) {
          SERVER.unregisterMBean(new ObjectName(name));
        }
      } catch (JMException e) {
        log.warn("Cannot withdraw the metrics {}", name, e);
      }
    }
  }

  private static String quote(String value) {
    return PLAIN.matcher(value).matches() ? value : ObjectName.quote(value);
  }
}
