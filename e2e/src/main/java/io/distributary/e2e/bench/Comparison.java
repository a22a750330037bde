package io.distributary.e2e.bench;

/**
 * A measurement beside its baseline.
 *
 * @param target the least ratio of two rates, or the greatest of two delays; 0 for none
 */
record Comparison(Series measured, Series baseline, double target) {
  double ratio() {
    return measured.median() / baseline.median();
  }

  boolean isDelay() {
    return measured.unit() == Series.Unit.MILLISECONDS;
  }

  /** 1 is just on target, and more is better. */
  double ofTarget() {
    return isDelay() ? target / ratio() : ratio() / target;
  }

  boolean isMissed() {
    return target > 0 && ofTarget() < 1;
  }
}
