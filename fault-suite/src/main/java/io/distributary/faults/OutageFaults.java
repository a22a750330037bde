package io.distributary.faults;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.ServerProcess;
import io.distributary.sandbox.TcpProxy;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;

/** Faults of processes and connections. They destroy no data that a server has acknowledged. */
record OutageFaults(SeedPipeline pipeline, Random random) {
  private static final int LONGEST_MS = 1500;

  Fault killWorker() {
    return kill(pick(Component.WORKERS));
  }

  Fault kill(Component part) {
    int downMs = random.nextInt(LONGEST_MS);
    return Fault.of(
        "kill -9 " + part,
        part,
        () -> {
          ServerProcess server = pipeline.servers.server(part);
          server.kill();
          Thread.sleep(downMs);
          server.start();
        });
  }

  /** The change table's capture knows a table by ids that are another server's afterwards. */
  Fault failOver() {
    return Fault.of(
            "fail over to the standby, losing nothing",
            Component.SOURCE,
            pipeline.servers.sources::switchOver)
        .doubting(pipeline.usesTriggers ? SeedPipeline.DATASETS : List.of());
  }

  /** The worker wakes with its tasks' old beliefs, after their successors have begun to write. */
  Fault freezeWorker() {
    Component frozen = pick(Component.WORKERS);
    Component other = frozen == Component.WORKER_1 ? Component.WORKER_2 : Component.WORKER_1;
    int longerMs = LONGEST_MS + random.nextInt(LONGEST_MS);
    return new Fault(
        "SIGSTOP " + frozen + " until its tasks move",
        Set.of(frozen, other, Component.BROKER),
        () -> {
          Await.until(
              frozen + " to have tasks",
              () -> pipeline.servers.isSettledWith(2) && pipeline.tasksOn(frozen, other) > 0);
          pipeline.servers.server(frozen).pause();
          try {
            Await.until("its tasks to move", () -> pipeline.servers.isSettledWith(1));
            Thread.sleep(longerMs);
          } finally {
            pipeline.servers.server(frozen).resume();
          }
        });
  }

  Fault cutConnections() {
    Component part = pick(Component.BEHIND_PROXIES);
    TcpProxy proxy = pipeline.servers.proxy(part);
    boolean stalls = random.nextBoolean();
    int forMs = random.nextInt(LONGEST_MS);
    String how = stalls ? "stall for %d ms, then cut," : "cut, and refuse for %d ms,";
    return Fault.of(
        how.formatted(forMs) + " the connections to " + part,
        part,
        () -> {
          Await.until("a connection to " + part, proxy::hasConnections);
          if (stalls) {
            proxy.stall();
          } else {
            proxy.refuse();
          }
          Thread.sleep(forMs);
          proxy.cut();
          proxy.restore();
        });
  }

  /** The server carries a request out, and the connector cannot know. */
  Fault loseReply() {
    Component part = pick(Component.BEHIND_PROXIES);
    String request =
        switch (part) {
          case SOURCE -> "distributary";
          case MYSQL -> "commit";
          case REDIS -> "exec";
          case ES -> "{\"index\"";
          default -> pipeline.topic("");
        };
    return Fault.of(
        "lose the reply to a request to " + part,
        part,
        () -> {
          Future<?> lost = pipeline.servers.proxy(part).cutAfter(request);
          Await.until("a request with " + request, lost::isDone);
        });
  }

  private Component pick(List<Component> parts) {
    return parts.get(random.nextInt(parts.size()));
  }
}
