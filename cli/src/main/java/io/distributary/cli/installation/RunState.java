package io.distributary.cli.installation;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What Connect says of a connector and its tasks.
 *
 * @param state in lower case, that of the first part that does not run
 * @param cause why it failed; else empty
 */
public record RunState(String state, String cause) {
  /** Also stands for a connector that is known only from its file. */
  public static final RunState RUNNING = new RunState("running", "");

  private static final String FAILED = "failed";
  private static final Pattern EXCEPTION = Pattern.compile("(?m)^(?:Caused by: )?[\\w.$]+: (.+)$");

  /** What Connect wraps around a cause. */
  private static final Pattern WRAPPER =
      Pattern.compile(
          "Exiting Worker.*|Tolerance exceeded.*|Failed to transition.*|[\\w.$]+Exception: .*");

  static RunState of(JsonNode status) {
    List<JsonNode> parts =
        Stream.concat(Stream.of(status.path("connector")), status.path("tasks").valueStream())
            .toList();
    List<RunState> idle =
        parts.stream().map(RunState::ofPart).filter(part -> !part.isRunning()).toList();
    return Stream.concat(idle.stream().filter(RunState::hasFailed), idle.stream())
        .findFirst()
        .orElse(RUNNING);
  }

  public boolean isRunning() {
    return equals(RUNNING);
  }

  /** Whether it runs, or will with no operator, as after a rebalance. */
  public boolean mayRun() {
    return !List.of(FAILED, "paused", "stopped").contains(state);
  }

  public boolean hasFailed() {
    return state.equals(FAILED);
  }

  private static RunState ofPart(JsonNode part) {
    String state = part.path("state").asText("unassigned").toLowerCase(Locale.ROOT);
    return new RunState(state, state.equals(FAILED) ? causeIn(part.path("trace").asText()) : "");
  }

  private static String causeIn(String trace) {
    Matcher exception = EXCEPTION.matcher(trace);
    while (exception.find()) {
      if (!WRAPPER.matcher(exception.group(1)).matches()) {
        return exception.group(1).strip();
      }
    }
    return trace.lines().findFirst().orElse("see the worker's log");
  }
}
