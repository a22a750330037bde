package io.distributary.harness;

import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Jvm;
import io.distributary.sandbox.KafkaBroker;
import io.distributary.sandbox.MavenArtifacts;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Program;
import io.distributary.sandbox.Workspace;
import java.nio.file.Path;

/** Carries out a printed script from top to bottom, with the programs that it is written for. */
public record ScriptRunner(MySqlServer mysql) {
  private static final String SHELL_STEP = "-- $ ";

  /** Returns what the programs printed. */
  public String follow(String script) {
    StringBuilder steps = new StringBuilder("set -euo pipefail\n").append(programs());
    steps.append("mysql <<'END_OF_SQL'\n");
    for (String line : script.lines().toList()) {
      steps.append(
          line.startsWith(SHELL_STEP)
              ? "END_OF_SQL\n" + line.substring(SHELL_STEP.length()) + "\nmysql <<'END_OF_SQL'\n"
              : line + "\n");
    }
    steps.append("END_OF_SQL\n");
    String onlyComments = "(?m)^mysql <<'END_OF_SQL'\n(--.*\n|\n)*END_OF_SQL\n";
    return new ExternalCommand("bash", "-c", steps.toString().replaceAll(onlyComments, "")).run();
  }

  /** Runs a file of SQL, such as a dump, in a database. */
  public void load(String database, Path file) {
    client().add("--default-character-set=utf8mb4", database).reading(file).run();
  }

  private ExternalCommand client() {
    Program client = Program.find("mariadb", "mariadb-client-core");
    ExternalCommand command =
        client
            .command("--no-defaults", "-h", mysql.host(), "-P", mysql.port())
            .add("-u", MySqlServer.USER, "-p" + MySqlServer.PASSWORD);
    // An unpacked client does not find the plugin that MySQL's logins need.
    return client.libraryPath().isEmpty()
        ? command
        : command.add(
            "--plugin-dir=" + client.libraryPath().split(":", -1)[0] + "/libmariadb3/plugin");
  }

  /** Puts them on the PATH, where {@code xargs} finds them too. */
  private String programs() {
    Path bin = Workspace.newFolder("bin");
    Path kafka =
        MavenArtifacts.withDependencies("org.apache.kafka:kafka-tools:" + KafkaBroker.VERSION);
    install(bin, "mysql", "env " + client());
    install(bin, "curl", words(Program.find("curl", "curl")));
    install(bin, "redis-cli", words(Program.find("redis-cli", "redis-tools")));
    install(
        bin,
        "kafka-topics.sh",
        "'%s' -XX:TieredStopAtLevel=1 -cp '%s/*' org.apache.kafka.tools.TopicCommand"
            .formatted(Jvm.JAVA, kafka));
    return "PATH='" + bin + "':$PATH\n";
  }

  private static String words(Program program) {
    return "env LD_LIBRARY_PATH='" + program.libraryPath() + "' '" + program.file() + "'";
  }

  private static void install(Path bin, String name, String command) {
    Io.write(bin.resolve(name), "#!/bin/sh\nexec " + command + " \"$@\"\n")
        .toFile()
        .setExecutable(true);
  }
}
