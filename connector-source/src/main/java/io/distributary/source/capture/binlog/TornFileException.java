package io.distributary.source.capture.binlog;

import java.io.IOException;

/** A binlog file ends within an event, as a crash of MariaDB can leave it. */
final class TornFileException extends IOException {
  private static final long serialVersionUID = 1L;

  TornFileException() {
    super("a file ends within an event");
  }
}
