package io.distributary.source.publish;

import io.distributary.source.capture.Capture;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetRows;
import io.distributary.source.dataset.DatasetSpec;
import java.util.Collection;
import java.util.concurrent.Executor;
import org.apache.kafka.connect.errors.ConnectException;

/** The server that the datasets are read from, as one session found it. */
public interface DatasetServer extends AutoCloseable {
  /** What came of describing a dataset. */
  sealed interface Resolution {}

  /** {@code reader} is for the task's thread, and gives up soon. */
  record Resolved(DatasetRows reader, DatasetRows backgroundReader) implements Resolution {}

  /** A table is missing, or cannot be published as it is now. */
  record Unusable(ConnectException cause) implements Resolution {}

  /** Another after a failover. */
  String serverIdentity();

  /** Throws an UnavailableException if the connection now leads to another server. */
  void requireSameServer();

  Resolution resolve(DatasetSpec dataset);

  /** Whether no DDL has changed any table of the layout. */
  boolean isCurrent(DatasetSpec dataset, DatasetLayout layout);

  Capture newCapture(Collection<DatasetSpec> datasets);

  /** Runs the reads of {@link Resolved#backgroundReader}. */
  Executor background();

  @Override
  default void close() {}
}
