package io.distributary.faults;

import io.distributary.sandbox.Io;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Something that goes wrong.
 *
 * @param needs the parts that must be up, and that no other fault may touch meanwhile
 * @param strike returns once the fault has certainly happened and those parts are up again
 * @param doubts the datasets for which it is a reason to take a snapshot
 */
record Fault(
    String description, Set<Component> needs, Io.IoAction strike, Collection<String> doubts) {
  Fault(String description, Set<Component> needs, Io.IoAction strike) {
    this(description, needs, strike, List.of());
  }

  static Fault of(String description, Component needs, Io.IoAction strike) {
    return new Fault(description, Set.of(needs), strike);
  }

  Fault doubting(Collection<String> datasets) {
    return new Fault(description, needs, strike, datasets);
  }
}
