package io.distributary.sink.cut;

import io.distributary.sink.handoff.IncomingRecord;
import java.util.List;

/** Where the {@link CutGate} sends records on. */
public interface CutTarget {
  /** Takes a record that may be written at any time from now on. */
  void pass(IncomingRecord record);

  /** As {@link #pass(IncomingRecord)} for each of its records, however many they are. */
  void pass(HeldPart part);

  /** Writes all that it has been given, and each partition's consistency. */
  void save();

  /**
   * Writes the parts in one commit where it can, and saves them.
   *
   * @param fitsOneWrite whether their records fit in memory at once
   * @param whenGiven to be run once it has all their records, before it saves the last of them
   */
  void commit(List<HeldPart> parts, boolean fitsOneWrite, Runnable whenGiven);
}
