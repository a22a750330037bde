package io.distributary.sink.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import org.jspecify.annotations.Nullable;

/**
 * The dataset that a write belongs to. It reorders writes between rows, and a row that it removes
 * by mistake from a one-partition dataset has a {@code put} still to come. The field names are a
 * stored format.
 *
 * @param partitions its partition count; 0 until a snapshot has said
 * @param server the identity of its source server; empty until a snapshot has said
 * @param partitionsSince the generation that brought that count, if the dataset has had another
 * @param identity its own, which outlives a failover of the source; null until a message has said
 */
public record Dataset(
    String name,
    int partitions,
    String server,
    @JsonInclude(Include.NON_NULL) @Nullable String identity,
    @JsonInclude(Include.NON_DEFAULT) long partitionsSince) {
  /** One whose identity is not known. */
  public Dataset(String name, int partitions, String server) {
    this(name, partitions, server, null, 0);
  }

  public Dataset withIdentity(String its) {
    return new Dataset(name, partitions, server, its, partitionsSince);
  }

  /** With what a snapshot says of it. */
  public Dataset withSource(int itsPartitions, String itsServer) {
    return new Dataset(name, itsPartitions, itsServer, identity, partitionsSince);
  }

  public Dataset withPartitions(int count, long sinceGeneration) {
    return new Dataset(name, count, server, identity, sinceGeneration);
  }
}
