package io.distributary.bench.endtoend;

import java.util.EnumSet;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options that only the end-to-end cases have. */
public final class EndToEndOptions {
  /** Who can run in a case, in the order of their turns. */
  enum Contender {
    OURS,
    NATIVE,
    CHAIN,
    DEBEZIUM
  }

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description =
          "Who runs in the e2e cases: ours, native, chain, and for the steady case debezium, which"
              + " ends in Kafka (default: all). The idle cases have only ours.")
  Set<Contender> contenders = EnumSet.allOf(Contender.class);

  @Option(
      names = "--rate",
      description = "Transactions a second in e2e-steady (default: ${DEFAULT-VALUE}).")
  int rate = 500;

  @Option(
      names = "--steady-seconds",
      description = "A run of e2e-steady (default: ${DEFAULT-VALUE}).")
  int steadySeconds = 20;

  @Option(
      names = "--idle-seconds",
      description =
          "A run of the e2e-idle cases, whose figures are scaled to a minute (default:"
              + " ${DEFAULT-VALUE}).")
  int idleSeconds = 60;

  @Option(names = "--idle-tables", description = "Their tables (default: ${DEFAULT-VALUE}).")
  int idleTables = 1000;

  @Option(
      names = "--many-tables",
      description = "The tables of e2e-many-tables (default: ${DEFAULT-VALUE}).")
  int manyTables = 2000;

  public boolean isValid() {
    return rate > 0 && steadySeconds > 0 && idleSeconds > 0 && idleTables > 0 && manyTables > 0;
  }
}
