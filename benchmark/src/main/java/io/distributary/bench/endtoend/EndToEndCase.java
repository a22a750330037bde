package io.distributary.bench.endtoend;

import io.distributary.bench.BenchOptions;
import io.distributary.harness.Stack;
import java.util.List;
import java.util.Locale;

/** The cases that measure whole pipelines, each on databases and workers of its own. */
public enum EndToEndCase {
  BACKLOG,
  FIRST_COPY,
  STEADY,
  IDLE_MYSQL,
  IDLE_REDIS,
  IDLE_ES;

  public String title() {
    return "e2e-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Of the stack it uses only the broker. */
  public List<EndToEndRow> run(Stack stack, BenchOptions options, EndToEndOptions endToEnd) {
    try (CaseServers servers = new CaseServers(stack, options)) {
      Scoreboard scores = new Scoreboard(title(), options);
      return switch (this) {
        case BACKLOG -> new CatchUpBench(servers, scores, endToEnd).backlog();
        case FIRST_COPY -> new CatchUpBench(servers, scores, endToEnd).firstCopy();
        case STEADY -> new SteadyBench(servers, scores, endToEnd).run();
        case IDLE_MYSQL -> new IdleBench(servers, scores, endToEnd).run(new IdleMySql(servers));
        case IDLE_REDIS -> new IdleBench(servers, scores, endToEnd).run(new IdleRedis(servers));
        case IDLE_ES ->
            new IdleBench(servers, scores, endToEnd)
                .run(new IdleElasticsearch(servers, endToEnd.idleTables));
      };
    }
  }
}
