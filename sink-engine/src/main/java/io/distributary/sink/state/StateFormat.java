package io.distributary.sink.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.base.TimeSource;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The ids and the JSON of state documents. */
public final class StateFormat {
  /** What the ids of {@link TargetState}s start with. */
  public static final String TARGETS = "target/";

  /** What the ids of {@link PartitionState}s start with. */
  public static final String PARTITIONS = "partition/";

  /** What the ids of {@link RowHolders} start with. There may be millions. */
  public static final String ROWS = "row/";

  /** What the ids of {@link RowHolders.ContestMark}s start with. */
  public static final String CONTESTED = "contested/";

  /** What the id of a {@link PartitionState} ends in. */
  public static final Pattern TOPIC_AND_PARTITION = Pattern.compile("([^/]+)/(\\d+)");

  private static final int VERSION = 2;
  private static final int ROW_HASH_BYTES = 18;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The token makes each document unlike any other, which lets it serve as the lease. */
  private record Envelope(int v, String token, Object state) {}

  private StateFormat() {}

  /** A topic's name has no slash, so the id can be taken apart from its end. */
  public static String id(String connector, TopicPartition partition) {
    return partitionsOf(connector, partition.topic()) + partition.partition();
  }

  public static String id(Target target) {
    return targetId(target.db(), target.name());
  }

  /** The ids that a target with this text can have: any of its dots, or none, ends the database. */
  public static List<String> idsOfTarget(String text) {
    List<String> ids = new ArrayList<>(List.of(targetId("", text)));
    for (int dot = text.indexOf('.'); dot >= 0; dot = text.indexOf('.', dot + 1)) {
      ids.add(targetId(text.substring(0, dot), text.substring(dot + 1)));
    }
    return ids;
  }

  private static String targetId(String db, String name) {
    return TARGETS + db + "/" + name;
  }

  /** A hash, since a key may be too long for an id, and ids appear in errors. */
  public static String id(Target target, String rowId) {
    try {
      byte[] name = (id(target) + '\0' + rowId).getBytes(UTF_8);
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(name);
      return ROWS + Base64.getUrlEncoder().encodeToString(Arrays.copyOf(hash, ROW_HASH_BYTES));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String partitionsOf(String connector) {
    return PARTITIONS + connector + "/";
  }

  public static String partitionsOf(String connector, String topic) {
    return partitionsOf(connector) + topic + "/";
  }

  /** The documents of all of a connector's partitions. */
  public static Map<TopicPartition, StateDocument> partitionDocuments(
      Store store, String connector) {
    String prefix = partitionsOf(connector);
    Map<TopicPartition, StateDocument> documents = new HashMap<>();
    store
        .readAll(prefix)
        .forEach(
            (id, document) -> {
              // Otherwise it is of a connector whose name goes on after a slash.
              Matcher rest = TOPIC_AND_PARTITION.matcher(id.substring(prefix.length()));
              if (rest.matches()) {
                documents.put(
                    new TopicPartition(rest.group(1), Integer.parseInt(rest.group(2))), document);
              }
            });
    return documents;
  }

  public static Map<TopicPartition, PartitionState> readPartitions(Store store, String connector) {
    Map<TopicPartition, PartitionState> states = new HashMap<>();
    partitionDocuments(store, connector)
        .forEach(
            (partition, document) ->
                states.put(
                    partition, read(id(connector, partition), document, PartitionState.class)));
    return states;
  }

  /** What the ids of a connector's {@link IdleReport}s start with. */
  public static String idleReportsOf(String connector) {
    return "idle/" + connector + "/";
  }

  public static String contestMarksOf(String merge) {
    return CONTESTED + merge + "/";
  }

  public static String contestMarkId(String merge, String rowStateId) {
    return contestMarksOf(merge) + rowStateId.substring(ROWS.length());
  }

  /** A lease that is later than whichever wrote the document. */
  public static Lease leaseAfter(@Nullable StateDocument document, TimeSource time) {
    return new Lease(document == null ? 0 : document.revision(), time);
  }

  /** A change made outside any lease. A null state removes the document. */
  public static StateChange change(
      String id, @Nullable StateDocument expected, @Nullable StoredState state, TimeSource time) {
    return new StateChange(
        id, expected, state == null ? null : write(state, leaseAfter(expected, time)));
  }

  public static StateDocument write(StoredState state, Lease lease) {
    try {
      Envelope envelope = new Envelope(state.fitsVersion1() ? 1 : VERSION, token(), state);
      return new StateDocument(lease.nextVersion(), JSON.writeValueAsString(envelope));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  public static <T extends StoredState> T read(String id, StateDocument document, Class<T> type) {
    try {
      JsonNode envelope = JSON.readTree(document.json());
      int version = envelope.path("v").asInt();
      if (version > VERSION) {
        throw new ConnectException(
            "The replica's state " + id + " has version " + version + "; upgrade Distributary");
      }
      return JSON.treeToValue(envelope.required("state"), type);
    } catch (JsonProcessingException | IllegalArgumentException e) {
      // The cause may quote the document, which may hold a row.
      throw new ConnectException(
          "The replica's state " + id + " is damaged; delete it from the store to start over");
    }
  }

  public static String token() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }
}
