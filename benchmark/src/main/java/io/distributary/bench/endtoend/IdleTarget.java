package io.distributary.bench.endtoend;

import io.distributary.harness.Config;
import io.distributary.harness.StoredRows;
import java.util.Map;

/** A store that counts what a sink costs it. */
interface IdleTarget {
  /** For an idle minute. */
  int MOST_KILOBYTES = 100;

  int MOST_REQUESTS = 300;

  /** Our sink for it, on defaults and without its topics. */
  Config sink();

  StoredRows rows(String table);

  /** Counters that only grow, and that leave out the calls which read them. */
  Map<Figure, Double> counters();
}
