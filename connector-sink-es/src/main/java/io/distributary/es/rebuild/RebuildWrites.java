package io.distributary.es.rebuild;

import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Turns writes to a target that is being rebuilt into writes to its two indices, and back. */
public record RebuildWrites(IndexRebuilds rebuilds) {

  /**
   * Has the writes sent to the indices that they reach. What only the outgoing index refuses is no
   * bad record: that may be the very reason for the rebuild.
   */
  public void write(List<Write> writes, Consumer<List<Write>> send) {
    if (rebuilds.isIdle()) {
      send.accept(writes);
      return;
    }
    List<Write> outgoing = new ArrayList<>();
    List<Write> sent = new ArrayList<>(writes.size());
    IdentityHashMap<Write, Write> causes = new IdentityHashMap<>(writes.size());
    for (Write write : writes) {
      for (Target target : rebuilds.reached(write.target(), write.reach())) {
        Write copy = write.to(target);
        if (target.equals(rebuilds.newest(write.target()))) {
          causes.put(copy, write);
          sent.add(copy);
        } else {
          outgoing.add(copy);
        }
      }
    }
    sent.addAll(outgoing);
    try {
      send.accept(sent);
    } catch (RejectedWritesException e) {
      List<Rejection> rejections = new ArrayList<>();
      for (Rejection rejection : e.rejections()) {
        Write cause = causes.get(rejection.write());
        if (cause != null) {
          rejections.add(new Rejection(cause, rejection.cause()));
        }
      }
      if (!rejections.isEmpty()) {
        throw new RejectedWritesException(rejections);
      }
    }
  }

  /** Has each write compared with the newest index that it reaches. */
  public List<Write> differing(List<Write> writes, UnaryOperator<List<Write>> compare) {
    if (rebuilds.isIdle()) {
      return compare.apply(writes);
    }
    IdentityHashMap<Write, Write> causes = new IdentityHashMap<>();
    List<Write> copies = new ArrayList<>();
    for (Write write : writes) {
      List<Target> reached = rebuilds.reached(write.target(), write.reach());
      copies.add(write.to(reached.get(reached.size() - 1)));
      causes.put(copies.get(copies.size() - 1), write);
    }
    return compare.apply(copies).stream()
        .map(copy -> Objects.requireNonNull(causes.get(copy)))
        .toList();
  }
}
