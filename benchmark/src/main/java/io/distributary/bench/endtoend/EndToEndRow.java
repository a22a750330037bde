package io.distributary.bench.endtoend;

import io.distributary.bench.BenchResult;
import io.distributary.bench.TimedRuns;
import org.jspecify.annotations.Nullable;

/**
 * One contender's runs for one figure of a case.
 *
 * @param warm is named after the contender
 * @param first the run before the warm-ups, in a new worker if the contender has one
 * @param comparison ours beside this contender, or in our own row beside a fixed limit
 */
public record EndToEndRow(
    String figure, TimedRuns warm, double first, @Nullable BenchResult comparison) {}
