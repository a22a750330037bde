package io.distributary.sink.input;

import static io.distributary.protocol.BadRecordException.quote;
import static io.distributary.sink.input.ConfiguredTransform.TRANSFORMS;

import io.distributary.base.SettingException;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.sink.config.NameTemplate;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.SinkConfig.Format;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Refuses transforms that would seem to work and have no effect on the copy. A transform sees a
 * whole message or change event and not the row in it, so one that is meant to hide a column would
 * let that column through.
 */
final class TransformCheck {
  private static final List<String> EVENT_FIELDS =
      List.of("before", "after", "source", "op", "transaction", "ts_ms", "ts_us", "ts_ns");
  private static final String HOW_TO_HIDE_A_COLUMN =
      "To keep a column out of this copy, list it in columns.exclude";

  private final List<ConfiguredTransform> transforms;
  private final boolean topicIsRenamedInVain;
  private final Set<String> checkedDatasetTopics = new HashSet<>();

  /** Throws a {@link SettingException} if the settings alone show a transform to be in vain. */
  TransformCheck(SinkConfig config, Map<String, String> settings) {
    Format format = config.inputFormat();
    transforms = ConfiguredTransform.allIn(settings);
    // A new topic name also serves a later transform's predicate.
    topicIsRenamedInVain =
        format != Format.ROWS
            && !config.targetFormat().isSetAnywhere()
            && settings.values().stream().noneMatch(value -> NameTemplate.parse(value).usesTopic())
            && settings.get("predicates") == null
            && transforms.stream().anyMatch(ConfiguredTransform::renamesTopic);
    if (format != Format.ROWS) {
      transforms.forEach(transform -> requireEffect(transform, format));
    }
  }

  /** Throws a {@link SettingException} if this message shows a transform to be in vain. */
  void check(SinkRecord record, Message message) {
    if (transforms.isEmpty()) {
      return;
    }
    if (message.origin() != null && !checkedDatasetTopics.contains(record.originalTopic())) {
      requireUntouchedDataset(record);
      checkedDatasetTopics.add(record.originalTopic());
    }
    if (topicIsRenamedInVain && !record.topic().equals(record.originalTopic())) {
      requireTargetNamed(record.topic(), message.location());
    }
  }

  private static void requireEffect(ConfiguredTransform transform, Format format) {
    boolean isProtocol = format == Format.PROTOCOL;
    // A change event's key names the key's columns, but their values are taken from the row.
    boolean onlyChoosesKeyColumns =
        !isProtocol
            && (transform.changedFields().isEmpty() || transform.family().equals("ReplaceField"));
    if (transform.changesKey() && !onlyChoosesKeyColumns) {
      throw refusal(
          transform, "changes the record's key, but a row's id comes from the record's value");
    }
    List<String> topLevel = isProtocol ? MessageDecoder.FIELDS : EVENT_FIELDS;
    for (String field : transform.changedFields()) {
      if (transform.changesValueFields() && !topLevel.contains(field)) {
        throw refusal(
            transform,
            "names %s, but it sees only the top level of a record (%s) and not the row's columns"
                .formatted(quote(field), String.join(", ", topLevel)));
      }
    }
  }

  /** A dropped message would count as lost, and each repair would undo or miss a changed one. */
  private void requireUntouchedDataset(SinkRecord record) {
    for (ConfiguredTransform transform : transforms) {
      if (!transform.keepsKeyAndValue()
          && (transform.mayApplyTo(record.originalTopic())
              || transform.mayApplyTo(record.topic()))) {
        throw refusal(
            transform,
            "would filter or change the dataset on %s, whose messages must all arrive as they were sent"
                .formatted(record.originalTopic()));
      }
    }
  }

  private static void requireTargetNamed(String topic, Location location) {
    String target =
        location instanceof Location.MySql table
            ? table.table()
            : location instanceof Location.Es index ? index.index() : topic;
    if (!target.equalsIgnoreCase(topic)) {
      throw new SettingException(
          TRANSFORMS,
          "a transform renames the topic to %s, but the record names its own target, %s. Set %s to"
                  .formatted(quote(topic), quote(target), SinkConfig.TARGET_FORMAT)
              + " ${topic} to write to the new name, or remove the transform");
    }
  }

  private static SettingException refusal(ConfiguredTransform transform, String reason) {
    return new SettingException(
        TRANSFORMS,
        "the transform %s %s. Remove it. %s"
            .formatted(quote(transform.alias()), reason, HOW_TO_HIDE_A_COLUMN));
  }
}
