package io.distributary.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** What a seed draws from. A kind that is slow, or that repairs every copy, has less weight. */
enum FaultKind {
  KILL_WORKER(3),
  FREEZE_WORKER(3),
  KILL_BROKER(2),
  KILL_SOURCE(2),
  KILL_MYSQL(4),
  KILL_REDIS(4),
  KILL_ES(1),
  CUT_CONNECTIONS(10),
  LOSE_REPLY(6),
  DROP_HISTORY(5),
  DELETE_TOPIC(1),
  PURGE_BINLOG(1),
  DDL(6),
  HARMLESS_DDL(5),
  LOCK_TABLE(4),
  FAILOVER(3),
  LOSSY_FAILOVER(1),
  WIPE_COPY(3);

  private final int weight;

  FaultKind(int weight) {
    this.weight = weight;
  }

  static List<FaultKind> draw(Random random, int count) {
    List<FaultKind> urn = new ArrayList<>();
    Stream.of(values()).forEach(kind -> urn.addAll(Collections.nCopies(kind.weight, kind)));
    List<FaultKind> drawn = new ArrayList<>();
    while (drawn.size() < count) {
      FaultKind kind = urn.get(random.nextInt(urn.size()));
      drawn.add(kind);
      if (kind == LOSSY_FAILOVER) {
        // It leaves no standby.
        urn.removeAll(List.of(FAILOVER, LOSSY_FAILOVER));
      }
    }
    return drawn;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
