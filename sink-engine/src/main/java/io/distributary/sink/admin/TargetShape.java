package io.distributary.sink.admin;

import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.RebuildProgress;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.store.Shapes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A target that a connector writes to, as far as rebuilding it goes.
 *
 * @param progress null unless it is being rebuilt
 */
public record TargetShape(
    String name, boolean canBeRebuilt, Shapes shapes, @Nullable RebuildProgress progress) {

  static List<TargetShape> of(
      String connector, List<TargetState> targets, Map<TopicPartition, PartitionState> partitions) {
    Map<String, String> namesByLife = new HashMap<>();
    partitions.values().stream()
        .flatMap(state -> state.written().stream())
        .forEach(written -> namesByLife.put(written.life(), written.target()));
    List<TargetShape> found = new ArrayList<>();
    for (TargetState target : targets) {
      String name = namesByLife.get(target.life());
      Shapes shapes = target.shapesOrDefault();
      if (name != null) {
        found.add(
            new TargetShape(
                name,
                target.canBeRebuiltBy(connector),
                shapes,
                shapes.rebuild() == null ? null : RebuildProgress.of(target, partitions)));
      }
    }
    return found;
  }
}
