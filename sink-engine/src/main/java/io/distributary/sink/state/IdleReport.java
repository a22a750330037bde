package io.distributary.sink.state;

import java.util.Map;

/**
 * Stands in for the saves that a task's idle partitions would make at each heartbeat. It speaks for
 * every partition whose state names its token. The field names are a stored format.
 *
 * @param heardAtMs each of them has had a heartbeat at or after this time
 * @param timestamp each has read its records up to this Kafka timestamp
 * @param delayMs the longest among their last heartbeats
 * @param asOfMs by {@link Consistency#group}, the source's time of their latest mark
 */
public record IdleReport(
    String token, long heardAtMs, long timestamp, long delayMs, Map<Long, Long> asOfMs)
    implements StoredState {}
