package io.distributary.simulation;

/** A promise that a schedule has seen broken. As an Error it passes through the product's code. */
final class Violation extends AssertionError {
  private static final long serialVersionUID = 1L;

  enum Kind {
    NOT_CONVERGED,
    FOREIGN_ROW_REMOVED,
    LIVE_BUT_INCOMPLETE,
    CONSISTENT_BUT_TORN,
    TASK_FAILED
  }

  final Kind kind;

  Violation(Kind kind, String details, Throwable cause) {
    super(kind + ": " + details, cause);
    this.kind = kind;
  }

  Violation(Kind kind, String details) {
    this(kind, details, null);
  }
}
