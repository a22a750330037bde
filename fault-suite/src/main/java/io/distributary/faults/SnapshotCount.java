package io.distributary.faults;

import static java.util.Comparator.comparing;

import io.distributary.harness.DatasetHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The snapshots that a seed's source took in doubt, beyond each dataset's first.
 *
 * @param afterRestarts those for a cascade that came while no task had a read view
 * @param needless the log's line for each that had no cause
 */
record SnapshotCount(int all, int afterRestarts, List<String> needless) {
  static final SnapshotCount NONE = new SnapshotCount(0, 0, List.of());

  private static final Pattern DOUBT = Pattern.compile("^.*Dataset (\\S+) needs a snapshot: (.*)$");
  private static final Pattern BEGIN = Pattern.compile("Snapshot \\d+ of dataset (\\S+) begins");

  /** {@code doubted} are the datasets for which some fault was a cause. */
  static SnapshotCount of(
      WorkerLogs logs, SeedPipeline pipeline, Set<String> doubted, List<FaultKind> faults) {
    String log =
        logs.read()
            .lines()
            .filter(line -> line.contains("[" + pipeline.name + "-source|"))
            .collect(Collectors.joining("\n"));
    List<MatchResult> doubts = doubtsThatCostASnapshot(log);
    // The source cannot know whether a server that it has never seen was durable before its crash.
    int failover = faults.indexOf(FaultKind.FAILOVER);
    boolean standbyCrashed = failover >= 0 && faults.lastIndexOf(FaultKind.KILL_SOURCE) > failover;
    Map<String, Integer> restartsLeft = new HashMap<>();
    for (String dataset : SeedPipeline.CASCADING) {
      int epochs = DatasetHistory.of(pipeline.servers.topics, pipeline.topic(dataset)).epochs();
      restartsLeft.put(dataset, epochs - 1 + unfinishedRestarts(log, dataset));
    }
    int afterRestarts = 0;
    List<String> needless = new ArrayList<>();
    for (MatchResult doubt : doubts) {
      String dataset = doubt.group(1);
      boolean forCascade = doubt.group(2).contains("cascaded");
      // Triggers see no cascade and have no read views, so each costs a snapshot there.
      if (doubted.contains(dataset)
          || (forCascade && pipeline.usesTriggers)
          || (standbyCrashed && doubt.group(2).startsWith("the server crashed"))) {
        continue;
      }
      if (forCascade && restartsLeft.merge(dataset, -1, Integer::sum) >= 0) {
        afterRestarts++;
      } else {
        needless.add(doubt.group());
      }
    }
    return new SnapshotCount(doubts.size(), afterRestarts, needless);
  }

  /**
   * A task that restarts forgets a doubt that it has not saved, and may raise it again. So of a
   * dataset's doubts between two of its snapshots, only the last counts.
   */
  static List<MatchResult> doubtsThatCostASnapshot(String log) {
    List<MatchResult> doubts = new ArrayList<>();
    Map<String, MatchResult> waiting = new LinkedHashMap<>();
    for (String line : log.lines().sorted(comparing(SnapshotCount::timeOf)).toList()) {
      Matcher doubt = DOUBT.matcher(line);
      Matcher begin = BEGIN.matcher(line);
      if (doubt.find() && !isOfAReplacedTask(doubt, log)) {
        waiting.put(doubt.group(1), doubt.toMatchResult());
      } else if (begin.find() && waiting.containsKey(begin.group(1))) {
        doubts.add(waiting.remove(begin.group(1)));
      }
    }
    doubts.addAll(waiting.values());
    return doubts;
  }

  private static String timeOf(String line) {
    return line.substring(0, line.indexOf(']') + 1);
  }

  /**
   * How often the dataset's task was stopped while it was reconnecting. It had lost its read view,
   * but may have left no epoch in the topic to show for that.
   */
  static int unfinishedRestarts(String log, String dataset) {
    Matcher task = Pattern.compile("(\\|task-\\d+]) Dataset " + dataset + " needs").matcher(log);
    if (!task.find()) {
      return 0;
    }
    int unfinished = 0;
    boolean reconnecting = false;
    for (String line : log.lines().filter(each -> each.contains(task.group(1))).toList()) {
      if (line.contains("The source will try again")) {
        reconnecting = true;
      } else if (line.contains("The source works again") || line.contains("Creating task")) {
        reconnecting = false;
      } else if (reconnecting && line.contains("Stopping task")) {
        unfinished++;
        reconnecting = false;
      }
    }
    return unfinished;
  }

  /** A task may see its successor's records before it leaves. No snapshot comes of that. */
  private static boolean isOfAReplacedTask(MatchResult doubt, String log) {
    String reason = "another producer";
    return doubt.group(2).startsWith(reason)
        && !log.contains("dataset " + doubt.group(1) + " begins: " + reason);
  }
}
