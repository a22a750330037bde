package io.distributary.protocol;

/**
 * A message in a later version of the protocol. It is not a bad record: a newer release reads it.
 */
public final class LaterVersionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LaterVersionException(long version) {
    super(
        "the message has protocol version "
            + version
            + " and this release reads version "
            + Message.VERSION
            + "; upgrade Distributary");
  }
}
