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
  IDLE_ES,
  MANY_TABLES;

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
        case IDLE_MYSQL -> new IdleBench(servers, scores, endToEnd, new IdleMySql(servers)).run();
        case IDLE_REDIS -> new IdleBench(servers, scores, endToEnd, new IdleRedis(servers)).run();
        case IDLE_ES ->
            new IdleBench(
                    servers, scores, endToEnd, new IdleElasticsearch(servers, endToEnd.idleTables))
                .run();
        case MANY_TABLES -> new ManyTablesBench(servers, scores, endToEnd).run();
      };
    }
  }
}
