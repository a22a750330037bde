package io.distributary.sink.state;

/** The content of a state document. */
public sealed interface StoredState
    permits IdleReport, RowShape, PartitionState, TargetState, RowHolders, RowHolders.ContestMark {
  /**
   * Whether it uses no later field. It is then written as version 1, so that tasks on workers that
   * are still to be upgraded can read it.
   */
  default boolean fitsVersion1() {
    return false;
  }
}
