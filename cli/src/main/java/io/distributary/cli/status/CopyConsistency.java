package io.distributary.cli.status;

import io.distributary.cli.installation.InstalledConnector;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.Inconsistency;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Judges whether one sink's topics are together in a state that the source database had. */
record CopyConsistency(InstalledConnector sink, List<TopicReplica> topics) {
  StatusReport.CopyLine line() {
    // A producer's topic beside datasets has no transactions to keep whole.
    List<TopicReplica> judged = topics.stream().filter(topic -> !topic.isOfProducer()).toList();
    if (judged.isEmpty()) {
      return inconsistent("It reads no dataset");
    }
    List<Consistency> all = new ArrayList<>();
    for (TopicReplica topic : judged) {
      String reason = reasonIn(topic);
      if (reason != null) {
        return inconsistent(reason);
      }
      topic
          .used()
          .forEach(partition -> all.add(Objects.requireNonNull(partition.state().consistency())));
    }
    if (all.stream().map(Consistency::session).distinct().count() > 1) {
      return inconsistent(
          "Its datasets come from several source tasks; give the source tasks.max=1");
    }
    if (all.stream().map(Consistency::group).distinct().count() > 1) {
      return inconsistent(
          List.of("", "1").contains(sink.setting("tasks.max").strip())
              ? "Its topics have not caught up with one another"
              : "Several tasks write it; give the sink tasks.max=1");
    }
    long asOfMs = all.stream().mapToLong(Consistency::timeMs).max().orElseThrow();
    return new StatusReport.CopyLine(sink.name(), true, asOfMs, "");
  }

  private @Nullable String reasonIn(TopicReplica topic) {
    if (topic.used().isEmpty()) {
      return topic.topic() + ": no record has been applied yet";
    }
    for (ReplicaPartition partition : topic.used()) {
      Inconsistency reason = partition.state().inconsistency();
      if (reason == Inconsistency.STORE) {
        return "Its store has no transaction across rows";
      }
      if (reason != null) {
        return topic.topic() + ": " + reason.description;
      }
    }
    return topic.differsFromSource()
        ? topic.topic() + ": some rows differ from the source's"
        : null;
  }

  private StatusReport.CopyLine inconsistent(String reason) {
    return StatusReport.CopyLine.inconsistent(sink.name(), reason);
  }
}
