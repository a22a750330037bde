package io.distributary.bench;

import io.distributary.bench.endtoend.EndToEndCase;
import io.distributary.bench.endtoend.EndToEndOptions;
import io.distributary.bench.endtoend.EndToEndRow;
import io.distributary.harness.Stack;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Jvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ./distributary bench}. */
@Command(
    name = "distributary bench",
    description =
        "Times the connectors in a real worker, each beside its baseline, and checks what they"
            + " wrote. Progress goes to standard error, the table to standard output.")
public final class Bench implements Callable<Integer> {
  @Parameters(
      paramLabel = "CASE",
      description = "Cases, or the starts of their names; none for all.")
  private List<String> wanted = new ArrayList<>();

  @Option(names = "--list", description = "List the cases.")
  private boolean list;

  @SuppressWarnings("UnusedVariable") // Picocli acts on it.
  @Option(names = "--help", usageHelp = true, description = "Show this text.")
  private boolean help;

  @Mixin private BenchOptions options = new BenchOptions();
  @Mixin private EndToEndOptions endToEnd = new EndToEndOptions();

  private final List<BenchResult> results = new ArrayList<>();
  private final List<EndToEndRow> rows = new ArrayList<>();

  public static void main(String[] arguments) {
    Locale.setDefault(Locale.ROOT);
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() {
    List<String> names =
        Stream.concat(
                BenchCases.all().keySet().stream(),
                Stream.of(EndToEndCase.values()).map(EndToEndCase::title))
            .toList();
    for (String start : wanted) {
      if (names.stream().noneMatch(name -> name.startsWith(start))) {
        System.err.println("There is no case " + start + "; --list shows them.");
        return CommandLine.ExitCode.USAGE;
      }
    }
    if (options.records < 10_000 || options.runs < 1 || options.warmUps < 0) {
      System.err.println("A benchmark needs 10000 records and one run at least.");
      return CommandLine.ExitCode.USAGE;
    }
    if (!endToEnd.isValid()) {
      System.err.println(
          "--rate, --steady-seconds, --idle-seconds and the numbers of tables must be 1 or more.");
      return CommandLine.ExitCode.USAGE;
    }
    List<String> chosen =
        names.stream()
            .filter(name -> wanted.isEmpty() || wanted.stream().anyMatch(name::startsWith))
            .toList();
    if (list) {
      chosen.forEach(System.out::println);
      return CommandLine.ExitCode.OK;
    }
    System.setProperty(Jvm.FULL_SPEED, "true");
    try {
      runOnSharedServers(chosen);
      runEndToEnd(chosen);
    } finally {
      // A case that fails does not cost the results before it.
      report();
    }
    return CommandLine.ExitCode.OK;
  }

  private void runOnSharedServers(List<String> chosen) {
    Map<String, BenchCases.Case> cases = BenchCases.all();
    cases.keySet().retainAll(chosen);
    if (cases.isEmpty()) {
      return;
    }
    try (BenchServers servers = new BenchServers(options)) {
      cases.forEach(
          (name, each) -> {
            announce(name, chosen);
            results.addAll(each.apply(servers, name));
            servers.dropTopics();
          });
    }
  }

  private void runEndToEnd(List<String> chosen) {
    for (EndToEndCase each : EndToEndCase.values()) {
      if (chosen.contains(each.title())) {
        announce(each.title(), chosen);
        try (Stack stack = new Stack()) {
          rows.addAll(each.run(stack, options, endToEnd));
        }
      }
    }
  }

  private static void announce(String name, List<String> chosen) {
    System.err.printf("[%d/%d] %s%n", chosen.indexOf(name) + 1, chosen.size(), name);
  }

  private void report() {
    if (!results.isEmpty()) {
      System.out.println(BenchReport.table(results));
    }
    if (!rows.isEmpty()) {
      System.out.println(BenchReport.endToEndTable(rows));
    }
    if (options.chart != null) {
      Stream<BenchResult> compared =
          rows.stream().map(EndToEndRow::comparison).filter(Objects::nonNull);
      Io.write(
          options.chart, BenchReport.chart(Stream.concat(compared, results.stream()).toList()));
    }
  }
}
