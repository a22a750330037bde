package io.distributary.sandbox;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How the sandbox's Java servers are run. */
public final class Jvm {
  /** Set this system property to true before starting a server whose speed is measured. */
  public static final String FULL_SPEED = "sandbox.fullSpeed";

  public static final Path HOME = Path.of(System.getProperty("java.home"));
  public static final Path JAVA = HOME.resolve("bin/java");

  private Jvm() {}

  public static boolean fullSpeed() {
    return Boolean.getBoolean(FULL_SPEED);
  }

  /** By default a server spends as little as it can on starting, at the cost of its top speed. */
  static List<String> options() {
    List<String> options = new ArrayList<>(List.of("-XX:+PerfDisableSharedMem"));
    if (fullSpeed()) {
      options.add("-XX:+UseG1GC");
    } else {
      options.addAll(
          List.of(
              "-XX:+UseSerialGC",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UnlockDiagnosticVMOptions",
              "-XX:-BytecodeVerificationRemote"));
    }
    return options;
  }
}
