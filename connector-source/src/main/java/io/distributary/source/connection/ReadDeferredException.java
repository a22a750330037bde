package io.distributary.source.connection;

/**
 * The server answers, but did not serve this read: a table is locked, the read took too long, or
 * its connection was cut. Nothing else is affected, and the read can be tried again.
 */
public final class ReadDeferredException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Hindrance hindrance;

  /** What kept the read from its result. */
  public enum Hindrance {
    /** The server's limit on its time. On MySQL that also ends a short wait for a lock. */
    TIME_LIMIT,
    LOCK,
    OTHER
  }

  public ReadDeferredException(String message, Hindrance hindrance) {
    super(message, null, false, false);
    this.hindrance = hindrance;
  }

  public Hindrance hindrance() {
    return hindrance;
  }
}
