package io.distributary.cli;

import io.distributary.cli.status.Health;

/** What the commands tell a script. */
final class ExitCode {
  static final int OK = 0;
  static final int BEHIND = 1;
  static final int USAGE = 2;
  static final int FAILING = 3;

  private ExitCode() {}

  static int of(Health health) {
    return switch (health) {
      case OK -> OK;
      case BEHIND -> BEHIND;
      case FAILING -> FAILING;
    };
  }
}
