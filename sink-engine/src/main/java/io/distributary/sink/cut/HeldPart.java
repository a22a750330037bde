package io.distributary.sink.cut;

import io.distributary.protocol.CutMark;
import io.distributary.sink.handoff.HeapEstimate;
import io.distributary.sink.handoff.IncomingRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A run of one partition's records that are applied together: its share of a cut, which ends with a
 * mark, or else records between two cuts that change no row of a live replica.
 */
public final class HeldPart {
  private final Deque<SpillFiles.Chunk> spilled = new ArrayDeque<>(0);
  private final List<IncomingRecord> schemas = new ArrayList<>(0);
  private List<IncomingRecord> inMemory = new ArrayList<>();
  private final boolean isOfCut;
  private @Nullable CutMark mark;
  private long bytes;
  private long memoryBytes;

  /** Set once all that its mark lists has come. */
  boolean isWhole;

  HeldPart(boolean isOfCut) {
    this.isOfCut = isOfCut;
  }

  /** The schema messages among its records. */
  public List<IncomingRecord> schemas() {
    return schemas;
  }

  /** Hands its records over in order, and lets go of them. */
  public void drain(Consumer<IncomingRecord> to) {
    while (!spilled.isEmpty()) {
      spilled.element().read().forEach(to);
      spilled.remove().release();
    }
    inMemory.forEach(to);
    inMemory = List.of();
  }

  void add(IncomingRecord record, @Nullable CutMark itsMark, boolean isSchema) {
    inMemory.add(record);
    long size = HeapEstimate.ofHeld(record);
    bytes += size;
    memoryBytes += size;
    mark = itsMark;
    if (isSchema) {
      schemas.add(record);
    }
  }

  void spill(SpillFiles files) {
    if (!inMemory.isEmpty()) {
      spilled.add(files.write(inMemory));
      inMemory = new ArrayList<>();
      memoryBytes = 0;
    }
  }

  void discard() {
    spilled.forEach(SpillFiles.Chunk::release);
    spilled.clear();
  }

  boolean isOfCut() {
    return isOfCut;
  }

  /** Null until the record that carries it has come. */
  @Nullable CutMark mark() {
    return mark;
  }

  /** The heap that its records take when they are in memory. */
  long bytes() {
    return bytes;
  }

  long memoryBytes() {
    return memoryBytes;
  }
}
