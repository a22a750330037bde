package io.distributary.source.dataset;

/** DDL came between describing a dataset and reading it, so what was read is discarded. */
public final class LayoutChangedException extends RuntimeException {
  private static final long serialVersionUID = 1L;
}
