package io.distributary.source.capture;

/** The changes after the saved positions can no longer be read. */
public final class PositionLostException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public PositionLostException(String reason) {
    super(reason);
  }
}
