package io.distributary.sink.store;

import org.jspecify.annotations.Nullable;

/**
 * One partition of a dataset, as it stands with its target.
 *
 * @param filling whether it is still on its first snapshot
 * @param permit null unless the dataset owns the target alone
 * @param leaseCheck holds for as long as this task has the partition
 */
public record DatasetPartition(
    Dataset dataset,
    int number,
    boolean filling,
    @Nullable Permit permit,
    StateChange leaseCheck) {}
