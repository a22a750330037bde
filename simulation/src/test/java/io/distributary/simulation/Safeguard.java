package io.distributary.simulation;

/** A comparison that a model can be told to leave out, to show that the simulation notices. */
enum Safeguard {
  NONE,
  /** The change table's delete, and the saves before it, stop a task whose epoch has passed. */
  RELEASE_EPOCH,
  /** A sweep's deletes compare the target's state. */
  SWEEP_PERMIT,
  /** A cut's reads all see the state at its start. */
  READ_VIEW
}
