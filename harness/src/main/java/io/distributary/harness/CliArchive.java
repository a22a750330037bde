package io.distributary.harness;

import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Jvm;
import io.distributary.sandbox.Program;
import io.distributary.sandbox.Workspace;
import java.nio.file.Path;

/** The command line, unpacked from its archive. */
public final class CliArchive {
  public static final Path FILE = Project.archive("cli");
  public static final Path HOME = unpack(FILE);

  private CliArchive() {}

  /** Its timeout suits a loaded machine. */
  public static ExternalCommand command(String name, Object... arguments) {
    return new ExternalCommand(launcher(), name, "--timeout=60")
        .add(arguments)
        .env("JAVA_HOME", Jvm.HOME);
  }

  public static Path launcher() {
    return HOME.resolve("bin/distributary");
  }

  /** Returns the archive's top folder. */
  public static Path unpack(Path archive) {
    Path folder = Workspace.newFolder("cli archive");
    Program.find("unzip", "unzip").command("-q", archive, "-d", folder).run();
    return Io.list(folder).get(0);
  }
}
