package io.distributary.sink.cut;

import io.distributary.protocol.CutMark;
import java.util.Collection;

/**
 * Bounds what a task holds. Past a batch's worth of memory, records go to disk. A cut must be held
 * whole, whatever its size, but a partition that is merely far ahead of the others stops being
 * read.
 */
final class HeldRecordLimits {
  private static final long FAR_AHEAD_BYTES = 512L << 20;

  /** About the heap that a part and its mark take, besides what the mark lists. */
  private static final int PART_BYTES = 400;

  private static final int TOUCHED_BYTES = 32;

  private final SpillFiles files;
  private final long mostMemoryBytes;

  HeldRecordLimits(SpillFiles files, long mostMemoryBytes) {
    this.files = files;
    this.mostMemoryBytes = mostMemoryBytes;
  }

  void enforce(Collection<CutGroup> groups) {
    long bytes = 0;
    long recordsInMemory = 0;
    long marksInMemory = 0;
    for (CutGroup group : groups) {
      for (GatedPartition member : group.members) {
        for (HeldPart part : member.held) {
          CutMark mark = part.mark();
          bytes += part.bytes();
          recordsInMemory += part.memoryBytes();
          marksInMemory +=
              PART_BYTES + (mark == null ? 0 : (long) TOUCHED_BYTES * mark.touched().size());
        }
      }
    }
    boolean isFull = bytes > FAR_AHEAD_BYTES || marksInMemory > mostMemoryBytes;
    for (CutGroup group : groups) {
      for (GatedPartition member : group.members) {
        if (recordsInMemory > mostMemoryBytes) {
          member.held.forEach(part -> part.spill(files));
        }
        member.replica.claim().isFarAhead =
            isFull
                && !group.awaited.contains(member)
                && member.held.stream().anyMatch(part -> part.mark() != null);
      }
    }
  }
}
