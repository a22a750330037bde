package io.distributary.bench;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The CPU time that servers have used, in user and kernel mode. */
public final class CpuTime {
  private static final double TICKS_A_SECOND = 100;

  // Of the fields in /proc/PID/stat that follow the program's name.
  private static final int USER_TICKS = 11;
  private static final int KERNEL_TICKS = 12;

  private static final long QUIET_SAMPLE_MS = 250;
  private static final double QUIET_SHARE_OF_A_CORE = 0.2;
  private static final int MOST_QUIET_SAMPLES = 80;

  private CpuTime() {}

  public static double seconds(ServerProcess server) {
    return seconds(ProcessHandle.of(server.pid()).orElseThrow());
  }

  private static double seconds(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1000.0;
  }

  /** Of one thread, by its id in the kernel. */
  public static double threadSeconds(ServerProcess server, long thread) {
    return secondsIn(Io.get(() -> Files.readString(threads(server).resolve(thread + "/stat"))));
  }

  /** Of a Java server's compiler threads that are still alive. */
  public static double compilerSeconds(ServerProcess server) {
    return Io.list(threads(server)).stream().mapToDouble(CpuTime::ifCompiler).sum();
  }

  private static double ifCompiler(Path thread) {
    try {
      String stat = Files.readString(thread.resolve("stat"));
      return stat.contains(" CompilerThre") ? secondsIn(stat) : 0;
    } catch (IOException threadHasEnded) {
      return 0;
    }
  }

  private static Path threads(ServerProcess server) {
    return Path.of("/proc/" + server.pid() + "/task");
  }

  private static double secondsIn(String stat) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return (Long.parseLong(fields[USER_TICKS]) + Long.parseLong(fields[KERNEL_TICKS]))
        / TICKS_A_SECOND;
  }

  /**
   * Waits, for 20 s at most, until all servers are nearly idle, so that a run does not pay for the
   * purging and compiling that the one before it left.
   */
  public static void awaitQuiet() {
    List<ProcessHandle> servers = ProcessHandle.current().descendants().toList();
    for (int n = 0; n < MOST_QUIET_SAMPLES; n++) {
      double before = servers.stream().mapToDouble(CpuTime::seconds).sum();
      Io.run(() -> Thread.sleep(QUIET_SAMPLE_MS));
      double used = servers.stream().mapToDouble(CpuTime::seconds).sum() - before;
      if (used * 1000 <= QUIET_SHARE_OF_A_CORE * QUIET_SAMPLE_MS) {
        return;
      }
    }
  }
}
