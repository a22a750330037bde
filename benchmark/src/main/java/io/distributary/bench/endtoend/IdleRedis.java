package io.distributary.bench.endtoend;

import io.distributary.bench.TimedRuns.Unit;
import io.distributary.harness.Config;
import io.distributary.harness.RedisRows;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.RedisServer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** A Redis target: its append-only file, and its commands, those inside scripts included. */
final class IdleRedis implements IdleTarget {
  private static final Figure LOG = new Figure("append-only file", Unit.KILOBYTES, MOST_KILOBYTES);
  private static final Figure COMMANDS = new Figure("commands", Unit.COUNT, MOST_REQUESTS);

  private final RedisServer server;
  private int readings;

  IdleRedis(CaseServers servers) {
    // A rewrite would shrink the file.
    server =
        servers.start(
            "the target",
            new RedisServer("--appendonly", "yes", "--auto-aof-rewrite-percentage", "0"));
  }

  @Override
  public Config sink() {
    return Config.of(TargetStore.REDIS.sinkClass())
        .withByteConverters()
        .with("connection.url", server.url());
  }

  @Override
  public StoredRows rows(String table) {
    return RedisRows.read(server, table);
  }

  @Override
  public Map<Figure, Double> counters() {
    // Its lines, name:value, are those of a properties file.
    Config info = Config.parse(server.call("INFO"));
    Map<Figure, Double> counters = new LinkedHashMap<>();
    counters.put(LOG, number(info, "aof_current_size") / 1000);
    counters.put(COMMANDS, number(info, "total_commands_processed") - readings++);
    return counters;
  }

  private static double number(Config info, String name) {
    return Double.parseDouble(Objects.requireNonNull(info.get(name), name));
  }
}
