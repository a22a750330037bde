package io.distributary.sink.store;

/** Where a write goes while a store keeps two shapes of its target. With one, it goes to that. */
public enum Reach {
  SERVING,
  REBUILT,
  BOTH
}
