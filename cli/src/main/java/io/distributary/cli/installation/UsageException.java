package io.distributary.cli.installation;

/** An argument or a file cannot be used. The message says what to change, and holds no password. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }
}
