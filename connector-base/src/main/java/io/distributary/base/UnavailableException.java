package io.distributary.base;

/**
 * A transient failure: an outage, a deadlock, a full or read-only server. The work is retried for
 * as long as it lasts. The message is logged, so it holds no password and no row content.
 */
public final class UnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnavailableException(String message) {
    super(message);
  }
}
