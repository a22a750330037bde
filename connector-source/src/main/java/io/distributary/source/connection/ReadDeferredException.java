package io.distributary.source.connection;

/**
 * The server answers, but did not serve this read: a table is locked, the read took too long, or
 * its connection was cut. Nothing else is affected, and the read can be tried again.
 */
public final class ReadDeferredException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean tookTooLong;

  public ReadDeferredException(String message, boolean tookTooLong) {
    super(message, null, false, false);
    this.tookTooLong = tookTooLong;
  }

  public boolean tookTooLong() {
    return tookTooLong;
  }
}
