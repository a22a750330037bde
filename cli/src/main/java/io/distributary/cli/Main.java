package io.distributary.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.Version;
import io.distributary.cli.installation.PlainText;
import io.distributary.cli.installation.Secrets;
import io.distributary.cli.installation.UsageException;
import java.io.PrintWriter;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The operator's commands. */
@Command(
    name = "distributary",
    description = "Watches and manages Distributary's connectors.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    sortOptions = false,
    usageHelpWidth = 100,
    versionProvider = Main.class,
    subcommands = {
      StatusCommand.class,
      WaitCommand.class,
      SnapshotCommand.class,
      ReindexCommand.class,
      AdoptCommand.class,
      TriggersCommand.class,
      UninstallCommand.class
    })
public final class Main implements CommandLine.IVersionProvider {
  public static void main(String[] arguments) {
    System.exit(
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    int code =
        new CommandLine(new Main())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(
                (failure, given) -> {
                  complain(err, failure);
                  String command = failure.getCommandLine().getCommandSpec().qualifiedName();
                  err.println("See " + command + " --help");
                  return ExitCode.USAGE;
                })
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  complain(err, failure);
                  return failure instanceof UsageException ? ExitCode.USAGE : ExitCode.FAILING;
                })
            .execute(arguments);
    out.flush();
    return code;
  }

  @Override
  public String[] getVersion() {
    return new String[] {"Distributary " + Version.current()};
  }

  private static void complain(PrintWriter err, Exception failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    err.println("distributary: " + PlainText.line(Secrets.hide(message)));
  }
}
