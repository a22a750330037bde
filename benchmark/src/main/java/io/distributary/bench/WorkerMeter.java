package io.distributary.bench;

import com.sun.management.GarbageCollectionNotificationInfo;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.MBeanServerConnection;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** The worker's CPU time, its metrics, and the most heap that a collection has left in use. */
public final class WorkerMeter {
  private final ConnectWorker worker;
  private final MBeanServerConnection jmx;
  private final MemoryMXBean memory;
  private final AtomicLong peakHeap = new AtomicLong();

  public WorkerMeter(ConnectWorker worker) {
    this.worker = worker;
    this.jmx = Io.get(worker.connectJmx()::getMBeanServerConnection);
    this.memory = Io.get(() -> ManagementFactory.getPlatformMXBean(jmx, MemoryMXBean.class));
    Io.run(
        () -> {
          for (ObjectName collector :
              jmx.queryNames(new ObjectName("java.lang:type=GarbageCollector,*"), null)) {
            jmx.addNotificationListener(collector, (event, any) -> collected(event), null, null);
          }
        });
  }

  /** Resets the readings, and has the worker collect the last run's garbage. */
  void reset() {
    peakHeap.set(liveHeapBytes());
  }

  public long liveHeapBytes() {
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }

  double cpuSeconds() {
    return CpuTime.seconds(worker);
  }

  long peakHeapBytes() {
    return peakHeap.get();
  }

  /** An attribute of the beans that match, as text; empty while there is none. */
  String metric(String pattern, String attribute) {
    return Io.get(
        () -> {
          for (ObjectName bean : jmx.queryNames(new ObjectName(pattern), null)) {
            return jmx.getAttribute(bean, attribute).toString();
          }
          return "";
        });
  }

  private void collected(Notification event) {
    var info = GarbageCollectionNotificationInfo.from((CompositeData) event.getUserData());
    long used =
        info.getGcInfo().getMemoryUsageAfterGc().entrySet().stream()
            .filter(pool -> pool.getKey().startsWith("G1"))
            .mapToLong(pool -> pool.getValue().getUsed())
            .sum();
    peakHeap.accumulateAndGet(used, Math::max);
  }
}
