package io.distributary.cli;

import io.distributary.cli.status.FigureFormat;
import java.io.PrintWriter;

/** A progress bar that redraws itself on one line of a terminal. */
final class ProgressLine implements AutoCloseable {
  private final PrintWriter terminal;
  private String drawn = "";

  ProgressLine(PrintWriter terminal) {
    this.terminal = terminal;
  }

  void draw(double share, String detail) {
    String line = FigureFormat.bar(share) + "  " + detail;
    if (!line.equals(drawn)) {
      terminal.append('\r').append(line).flush();
      drawn = line;
    }
  }

  @Override
  public void close() {
    terminal.println();
  }
}
