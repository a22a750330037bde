package io.distributary.bench;

/**
 * A measurement beside its baseline.
 *
 * @param target the least ratio of two speeds, or the greatest of two costs; 0 for none
 */
public record BenchResult(TimedRuns measured, TimedRuns baseline, double target) {
  /** The times that the same work took are compared as speeds: half the time is 2. */
  double ratio() {
    double ratio = measured.median() / baseline.median();
    return measured.unit() == TimedRuns.Unit.ELAPSED_SECONDS ? 1 / ratio : ratio;
  }

  boolean isCost() {
    return measured.unit() != TimedRuns.Unit.RECORDS_A_SECOND
        && measured.unit() != TimedRuns.Unit.ELAPSED_SECONDS;
  }

  /** 1 is just on target, and more is better. */
  double ofTarget() {
    return isCost() ? target / ratio() : ratio() / target;
  }

  boolean isMissed() {
    return target > 0 && ofTarget() < 1;
  }
}
