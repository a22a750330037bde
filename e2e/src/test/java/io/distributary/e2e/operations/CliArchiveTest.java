package io.distributary.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.CliArchive;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Program;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class CliArchiveTest {
  @Test
  void matchesItsChecksumAndHasACleanLauncher() {
    ExternalCommand check =
        new ExternalCommand("sha512sum", "--check", CliArchive.FILE + ".sha512");
    assertThat(check.in(CliArchive.FILE.getParent()).run())
        .startsWith(CliArchive.FILE.getFileName() + ": ");
    assertThat(
            Program.find("shellcheck", "shellcheck")
                .command(CliArchive.HOME.resolve("bin/distributary"))
                .run())
        .isEmpty();
  }

  @Test
  void givesTheLicenceOfEachLibrary() throws IOException {
    String listed = Files.readString(CliArchive.HOME.resolve("doc/THIRD-PARTY.md"));
    assertThat(CliArchive.HOME.resolve("doc/LICENSE")).content().contains("Apache License");
    assertThat(Io.list(CliArchive.HOME.resolve("lib")))
        .map(jar -> jar.getFileName().toString().replaceFirst("-\\d.*", ""))
        .contains("distributary-cli", "kafka-clients")
        .filteredOn(name -> !name.startsWith("distributary-") && !listed.contains("`" + name + "`"))
        .as("libraries that dist/hub/doc/THIRD-PARTY.md lacks")
        .isEmpty();
  }
}
