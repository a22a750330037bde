package io.distributary.bench.endtoend;

import io.distributary.bench.CpuTime;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.bench.endtoend.SysbenchPrimary.Contents;
import java.util.List;

/**
 * The time until a copy equals the primary. The contenders take turns at the same work, so that a
 * machine's drift hits all alike.
 */
final class CatchUpBench {
  private static final Figure TIME = new Figure("", Unit.ELAPSED_SECONDS);

  private final CaseServers servers;
  private final Scoreboard scores;
  private final SysbenchPrimary primary;
  private final List<Replicator> contenders;

  CatchUpBench(CaseServers servers, Scoreboard scores, EndToEndOptions options) {
    this.servers = servers;
    this.scores = scores;
    this.primary = new SysbenchPrimary(servers);
    this.contenders =
        Replicator.among(options).stream()
            .map(contender -> Replicator.of(contender, servers, primary))
            .toList();
  }

  /** From the request to resume, after sysbench has written to the primary. */
  List<EndToEndRow> backlog() {
    scores.target(TIME, NativeReplication.NAME, 2);
    scores.target(TIME, DebeziumChain.name(servers.options), 3);
    contenders.forEach(contender -> contender.makeCopy(primary));
    scores.repeat(
        () -> {
          primary.write(servers.options.records / SysbenchPrimary.CHANGES_A_TRANSACTION, 0);
          Contents expected = primary.markedContents();
          for (Replicator contender : contenders) {
            time(contender, contender::resume, expected);
            contender.stop();
          }
        });
    return scores.rows();
  }

  /** From the request to create the source, or to start replication. */
  List<EndToEndRow> firstCopy() {
    Contents expected = primary.markedContents();
    scores.repeat(
        () -> {
          for (Replicator contender : contenders) {
            contender.prepare();
            time(contender, contender::start, expected);
            contender.remove();
          }
        });
    return scores.rows();
  }

  private void time(Replicator contender, Runnable begin, Contents expected) {
    CpuTime.awaitQuiet();
    long start = System.nanoTime();
    begin.run();
    scores.add(TIME, contender.name, (contender.awaitEqual(expected) - start) / 1e9);
  }
}
