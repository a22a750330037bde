package io.distributary.sandbox;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;

/** The user's folder of downloads, which any number of threads and JVMs may share. */
public final class Cache {
  private static final Path ROOT =
      Path.of(
          System.getenv()
              .getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
          "distributary");

  private static final String COMPLETE = ".complete";

  /** Fills take turns, since they share Maven's repository. One may start another. */
  private static final ReentrantLock FILLING = new ReentrantLock();

  private Cache() {}

  /** Fills an empty folder. */
  @FunctionalInterface
  public interface Filler {
    void fill(Path folder) throws Exception;
  }

  /** The folder of this name, filled first unless an earlier fill ran to its end. */
  public static Path folder(String name, String activity, Filler filler) {
    Path folder = ROOT.resolve(name);
    if (!Files.exists(folder.resolve(COMPLETE))) {
      Io.run(() -> inTurn(() -> fillOnce(folder, activity, filler)));
    }
    return folder;
  }

  /** A file on which the JVMs of this user can take locks. */
  static FileChannel lockFile(String name) {
    return Io.get(
        () ->
            FileChannel.open(Files.createDirectories(ROOT).resolve(name + ".lock"), CREATE, WRITE));
  }

  private static void inTurn(Io.IoAction fill) throws Exception {
    if (FILLING.isHeldByCurrentThread()) {
      fill.run();
      return;
    }
    // A file lock keeps other JVMs out, but not other threads.
    FILLING.lock();
    try (FileChannel file = lockFile("filling")) {
      file.lock();
      fill.run();
    } finally {
      FILLING.unlock();
    }
  }

  private static void fillOnce(Path folder, String activity, Filler filler) throws Exception {
    if (!Files.exists(folder.resolve(COMPLETE))) {
      ProgressLog.report(activity + " (once; kept in " + ROOT + ")");
      new ExternalCommand("rm", "-rf", folder).run();
      filler.fill(Files.createDirectory(folder));
      Files.createFile(folder.resolve(COMPLETE));
    }
  }
}
