package io.distributary.source.state;

/** Another task has taken a dataset over. */
public final class FencedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public FencedException(String dataset) {
    super("Another task has taken over dataset " + dataset);
  }
}
