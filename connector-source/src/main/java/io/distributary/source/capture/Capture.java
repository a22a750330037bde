package io.distributary.source.capture;

import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.state.MetadataRow;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says which keys of a task's datasets are dirty. One thread calls it. */
public interface Capture extends AutoCloseable {
  /**
   * Starts after the saved positions. A dataset whose position is null or lost comes back in doubt.
   */
  void start(Map<String, @Nullable String> positions, Map<String, DatasetLayout> layouts);

  /**
   * Adds a dataset that has no position, and whose layout will {@link #follow}. The caller doubts
   * it, and begins its snapshot only after that.
   */
  default void join(String dataset) {}

  /** Changes that were gathered before the next {@link #follow} may still name the dataset. */
  default void leave(String dataset) {}

  /** Replaces the layouts. The caller doubts each dataset whose fingerprint is another. */
  void follow(Map<String, DatasetLayout> layouts);

  /**
   * The next changes; null if none are due. A change that a later read may not see yet is given
   * again with the next ones. It may open a read view, in which the datasets' reads then run until
   * {@link #closeView}.
   *
   * @param heldUp the datasets whose earlier changes may take long yet
   */
  @Nullable Changes take(Set<String> heldUp) throws InterruptedException;

  default void closeView() {}

  /** Whether it takes changes in cuts, so that its last batch of each can be read in one view. */
  default boolean takesCuts() {
    return false;
  }

  /**
   * Whether a view is open, and all the changes that it shows have been taken. Rows that are read
   * in it, and those that no change has named, are then in one state of the database.
   */
  default boolean isInViewOfCut() {
    return false;
  }

  /**
   * Marks how far the server has come, so that no read so far has shown a later commit. Null if
   * this capture has no use for that.
   */
  default @Nullable String readBound() {
    return null;
  }

  /**
   * Takes the {@link #readBound}s of earlier sessions by dataset, after {@link #start} and before
   * the first {@link #take}. An empty text says that some are not known. Returns the datasets that
   * are in doubt because the server may have lost what those reads showed, each with the reason.
   */
  default Map<String, String> findLosses(Map<String, Set<String>> readBounds) {
    return Map.of();
  }

  /** Waits until {@link #take} may have something, but no longer than this. */
  void await(long ms) throws InterruptedException;

  /**
   * The changes of all commits so far have been taken once {@link Changes#mark} reaches the time
   * that this returns.
   */
  long mark();

  /**
   * Turns true once reads see every commit that capture has come past by now. A snapshot must wait
   * for that, since it stands in for changes that capture could not name.
   */
  default BooleanSupplier passedCommitsVisible() {
    return () -> true;
  }

  /**
   * Kafka has acknowledged all that came of these {@link Changes.Dirty#changeRows}, by dataset, so
   * capture may erase them.
   *
   * @param permits gives a dataset's row as it must be saved before that. Its epoch is the task's
   *     right to erase: sinks drop what a task sends once its successor has spoken
   */
  default void release(Map<String, List<Long>> changeRows, Function<String, MetadataRow> permits) {}

  @Override
  default void close() {}
}
