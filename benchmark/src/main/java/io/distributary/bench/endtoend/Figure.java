package io.distributary.bench.endtoend;

import io.distributary.bench.TimedRuns.Unit;

/**
 * Something that each run of a case measures.
 *
 * @param name empty if the case has no other figure
 * @param limit the most that ours may reach; 0 for no limit
 */
record Figure(String name, Unit unit, double limit) {
  Figure(String name, Unit unit) {
    this(name, unit, 0);
  }
}
