package io.distributary.source.publish;

import io.distributary.source.kafka.OffsetJump;
import io.distributary.source.kafka.TopicReader;
import io.distributary.source.kafka.TopicReader.Obstacle;
import io.distributary.source.kafka.TopicReader.OffsetRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out why a message did not land right after the one before. Lost records, and records that
 * no task of the dataset wrote, may have left the copies wrong, so they cost a snapshot.
 */
final class OffsetJumpCheck {
  private static final Logger log = LoggerFactory.getLogger(OffsetJumpCheck.class);

  private final TaskDatasets datasets;
  private final TopicReader reader;
  private final ForeignWriters foreignWriters;

  private record Gap(DatasetPublisher dataset, OffsetJump jump, PredecessorRecords records) {
    OffsetRange range() {
      long from = jump.expected().offset();
      long retainedFrom = dataset.writer().topic().starts().get(jump.partition().partition());
      // The last acknowledged record is read too, unless retention has dropped it.
      boolean readsLast = jump.expected().followsKnownMessage() && from > retainedFrom;
      return new OffsetRange(
          jump.partition(), readsLast ? from - 1 : from, jump.landedAt(), records::accept);
    }
  }

  OffsetJumpCheck(TaskDatasets datasets, TopicReader reader, ForeignWriters foreignWriters) {
    this.datasets = datasets;
    this.reader = reader;
    this.foreignWriters = foreignWriters;
  }

  void explainJumps() {
    List<Gap> gaps = new ArrayList<>();
    for (DatasetPublisher dataset : datasets.all()) {
      for (OffsetJump jump : dataset.writer().jumps()) {
        DatasetProgress progress = dataset.progress();
        if (jump.isBackwards()) {
          progress.abandon("its topic lost records");
          dataset.writer().explained(jump);
        } else {
          gaps.add(
              new Gap(
                  dataset,
                  jump,
                  new PredecessorRecords(
                      progress.claimed(), progress.identity(), jump.expected())));
        }
      }
    }
    if (!gaps.isEmpty()) {
      Map<TopicPartition, Obstacle> obstacles = reader.read(gaps.stream().map(Gap::range).toList());
      checkReadBounds(gaps, obstacles);
      for (Gap gap : gaps) {
        judge(gap, obstacles.get(gap.jump().partition()));
        gap.dataset().writer().explained(gap.jump());
      }
    }
  }

  private void checkReadBounds(List<Gap> gaps, Map<TopicPartition, Obstacle> obstacles) {
    Map<DatasetPublisher, Set<String>> bounds = new HashMap<>();
    for (Gap gap : gaps) {
      Set<String> own = bounds.computeIfAbsent(gap.dataset(), dataset -> new HashSet<>());
      own.addAll(gap.records().readBounds());
      OffsetJump jump = gap.jump();
      if (obstacles.containsKey(jump.partition()) && jump.landedAt() > jump.expected().offset()) {
        own.add("");
      }
    }
    datasets.lostCommits().check(bounds);
  }

  private void judge(Gap gap, @Nullable Obstacle obstacle) {
    DatasetProgress progress = gap.dataset().progress();
    if (obstacle == Obstacle.DROPPED) {
      progress.abandon("its topic dropped records whose writer is unknown");
      return;
    }
    if (gap.records().lastAcknowledgedIsReplaced()) {
      progress.abandon("its topic lost records");
      return;
    }
    // Unread, a gap passes only before this task's first message, where every crash leaves one.
    boolean harmless =
        obstacle == Obstacle.FORBIDDEN
            ? gap.jump().expected().epoch() != progress.epoch()
            : gap.records().allBelong();
    if (!harmless) {
      log.warn(
          "Another producer wrote to {} between offsets {} and {}",
          gap.jump().partition(),
          gap.jump().expected().offset(),
          gap.jump().landedAt());
      progress.abandon("another producer wrote to its topic");
      foreignWriters.noteWrite(gap.jump().partition().topic());
    }
  }
}
