package io.distributary.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.CliArchive;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Jvm;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;

/** One run of the command line, from its unpacked archive. */
public record Cli(int code, String out, String err) {
  public static Cli run(String name, Object... arguments) {
    Path folder = Workspace.newFolder("cli");
    String code =
        new ExternalCommand(
                "bash",
                "-c",
                "\"$@\" >out 2>err; echo $?",
                "-",
                CliArchive.launcher(),
                name,
                "--timeout=60")
            .add(arguments)
            .env("JAVA_HOME", Jvm.HOME)
            .in(folder)
            .run();
    return new Cli(
        Integer.parseInt(code.strip()),
        Io.get(() -> Files.readString(folder.resolve("out"))),
        Io.get(() -> Files.readString(folder.resolve("err"))));
  }

  /** What a command that must succeed prints. */
  public static String print(String name, Object... arguments) {
    Cli run = run(name, arguments);
    assertThat(run.code).as(run.err + run.out).isZero();
    assertThat(run.out).doesNotContain(MySqlServer.PASSWORD);
    return run.out;
  }

  public JsonNode json() {
    return Io.get(() -> Http.JSON.readTree(out));
  }
}
