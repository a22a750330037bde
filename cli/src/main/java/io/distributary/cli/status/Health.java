package io.distributary.cli.status;

import com.fasterxml.jackson.annotation.JsonValue;
import io.distributary.base.Choices;

/** How much attention something needs, from the least to the most. */
public enum Health {
  /** Complete and up to date. */
  OK,
  /** Incomplete, stale or held back, with nothing known to be broken. */
  BEHIND,
  /** A task has failed, or a server cannot be reached or read. */
  FAILING;

  @JsonValue
  public String text() {
    return Choices.text(this);
  }
}
