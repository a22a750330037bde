package io.distributary.sandbox;

import java.nio.file.Path;

/** A package from conda-forge. Its servers are built for x86_64 only, so other machines emulate. */
record CondaPackage(String title, String name, String version) {
  /** Where it is installed, which it is on first use. */
  Path home() {
    String folder = name.replace("-server", "") + "-" + version;
    return Cache.folder(folder, "Fetching " + title, this::install).resolve("env");
  }

  ExternalCommand command(String program) {
    Path home = home();
    ExternalCommand command = new ExternalCommand();
    if (!System.getProperty("os.arch").equals("amd64")) {
      Path sysroot = home.resolve("x86_64-conda-linux-gnu/sysroot");
      command =
          Program.find("qemu-x86_64-static", "qemu-user-static")
              .command("-L", sysroot, "-E", "LD_LIBRARY_PATH=" + sysroot.resolve("lib64"));
    }
    return command.add(home.resolve("bin").resolve(program));
  }

  private void install(Path folder) {
    Program.installed("micromamba")
        .orElseThrow(
            () ->
                new SandboxException(
                    title + " comes from conda-forge: put micromamba on the PATH."))
        .command("create", "--yes", "--quiet", "-p", folder.resolve("env"), "-c", "conda-forge")
        .add("--platform", "linux-64", name + "=" + version, "sysroot_linux-64=2.28")
        .env("CONDA_OVERRIDE_GLIBC", "2.28")
        .run();
  }
}
