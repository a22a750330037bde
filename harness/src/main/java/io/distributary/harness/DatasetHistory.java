package io.distributary.harness;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What a dataset's topic holds, in counts.
 *
 * @param changes the puts and deletes that are no snapshot's
 * @param generations how many generations snapshots have begun in
 * @param epochs how many times a task has taken the dataset over
 */
public record DatasetHistory(long changes, int generations, int epochs) {
  public static DatasetHistory of(Topics topics, String topic) {
    long changes = 0;
    Set<Long> generations = new HashSet<>();
    Set<Long> epochs = new HashSet<>();
    for (ConsumerRecord<String, String> record : topics.records(topic)) {
      JsonNode message = Io.get(() -> Http.JSON.readTree(record.value()));
      if (record.key() != null && !message.path("origin").has("snapshot")) {
        changes++;
      } else if (message.path("action").asText().equals("snapshot.begin")) {
        generations.add(message.at("/entity/generation").asLong());
      }
      epochs.add(message.at("/origin/epoch").asLong());
    }
    // The claim on a new topic has the epoch 0.
    epochs.remove(0L);
    return new DatasetHistory(changes, generations.size(), epochs.size());
  }
}
