package io.distributary.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Action;
import io.distributary.protocol.Key;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.Row;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Phase;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Checks the promises: three at each change of the store, and convergence when asked. */
final class Invariants implements StoreModel.Observer {
  /** The second writer's rows have ids from here on. */
  static final int FIRST_FOREIGN_ID = 100;

  private static final Pattern GROUP = Pattern.compile("\"group\":(\\d+)");

  final StoreModel store = new StoreModel(this);

  private final Models models;
  private final Map<String, Watched> partitionsByStateId = new LinkedHashMap<>();
  private final long lastInitialValue;

  /**
   * Without transactions, a row that moves between shards can be missing until a task that died has
   * been replaced. Such rows are then left to the check of convergence.
   */
  private final boolean handsRowsOverInSteps;

  private final MessageDecoder decoder = new MessageDecoder();

  /**
   * Beside a second writer nothing is swept, so the promise of whole transactions does not hold.
   */
  private final boolean promisesWholeCuts;

  private boolean historyIsTrue = true;

  private static final class Watched {
    final TableModel table;
    final TopicPartition partition;
    StateDocument saved;

    /** Until a sink has noticed a wipe, its phase cannot say so. */
    boolean wipeIsUnnoticed;

    Watched(TableModel table, TopicPartition partition) {
      this.table = table;
      this.partition = partition;
    }

    PartitionState state() {
      return StateFormat.read(partition.toString(), saved, PartitionState.class);
    }

    long group() {
      Matcher group = GROUP.matcher(saved.json());
      return group.find() ? Long.parseLong(group.group(1)) : 0;
    }

    /** Parsing each saved state would take a tenth of the simulation's time. */
    boolean isLive() {
      return saved.json().contains("\"phase\":\"" + Phase.LIVE);
    }
  }

  /** The tables must have their first rows, and no task may have run. */
  Invariants(Setup setup, Models models, Map<TopicPartition, TableModel> partitions) {
    this.models = models;
    this.handsRowsOverInSteps = setup.versionedStore() && setup.tables().size() > 1;
    this.promisesWholeCuts =
        setup.capture().equals("binlog") && !setup.versionedStore() && !setup.hasSecondWriter();
    this.lastInitialValue = models.database().lastValue();
    partitions.forEach(
        (partition, table) ->
            partitionsByStateId.put(
                StateFormat.id(Setup.SINK, partition), new Watched(table, partition)));
  }

  void targetWasWiped() {
    partitionsByStateId.values().forEach(watched -> watched.wipeIsUnnoticed = true);
  }

  /** The topics no longer show what the sinks have read. */
  void historyWasRewritten() {
    historyIsTrue = false;
  }

  boolean allAreLive() {
    return partitionsByStateId.entrySet().stream()
        .allMatch(each -> store.states.containsKey(each.getKey()) && each.getValue().isLive());
  }

  /** Whether each partition has a consistency group, if the setup lets it. */
  boolean allAreConsistent() {
    return !promisesWholeCuts
        || partitionsByStateId.values().stream().allMatch(watched -> watched.group() != 0);
  }

  /** Whether the copy has each row. It may have more only if {@code staleRowsMayStay}. */
  boolean copyHas(Map<Integer, Long> expected, boolean staleRowsMayStay) {
    return staleRowsMayStay
        ? store.rows.entrySet().containsAll(expected.entrySet())
        : store.rows.equals(expected);
  }

  @Override
  public void deleting(int id, long value, Write delete) {
    boolean isOfAnotherShard =
        (!handsRowsOverInSteps || value <= lastInitialValue)
            && models.database().tables.values().stream()
                .anyMatch(
                    table ->
                        !table.name().equals(delete.dataset().name())
                            && Objects.equals(table.rows.get(id), value));
    if (id >= FIRST_FOREIGN_ID || isOfAnotherShard) {
      throw new Violation(
          Violation.Kind.FOREIGN_ROW_REMOVED,
          "dataset " + delete.dataset().name() + " deletes row " + id);
    }
  }

  @Override
  public void saving(String stateId, StateDocument document) {
    if (models.isTraced()) {
      models
          .trace()
          .accept("saves " + stateId + " " + document.json() + " with the rows " + store.rows);
    }
    Watched watched = partitionsByStateId.get(stateId);
    if (watched == null) {
      return;
    }
    watched.saved = document;
    if (watched.wipeIsUnnoticed) {
      PartitionState state = watched.state();
      watched.wipeIsUnnoticed = state.phase() != Phase.BUILDING || state.snapshot() != null;
    } else if (watched.isLive()) {
      watched.table.insertedAs.forEach(
          (id, firstValue) -> {
            if (!store.rows.containsKey(id) && isOwed(watched, id, firstValue)) {
              throw new Violation(
                  Violation.Kind.LIVE_BUT_INCOMPLETE, watched.partition + " lacks row " + id);
            }
          });
    }
  }

  /** The partitions of each group must together show a state that the source has had. */
  @Override
  public void committed() {
    if (!promisesWholeCuts
        || partitionsByStateId.values().stream().anyMatch(watched -> watched.wipeIsUnnoticed)) {
      return;
    }
    Map<Long, List<Watched>> groups = new HashMap<>();
    partitionsByStateId.forEach(
        (id, watched) -> {
          if (store.states.containsKey(id) && watched.group() != 0) {
            groups.computeIfAbsent(watched.group(), any -> new ArrayList<>()).add(watched);
          }
        });
    for (List<Watched> members : groups.values()) {
      // In a merged target, a row shows as the first of its tables has it.
      Set<Integer> whole =
          members.stream()
              .map(member -> member.partition.partition())
              .filter(
                  number ->
                      members.stream().filter(its -> its.partition.partition() == number).count()
                          == models.database().tables.size())
              .collect(Collectors.toSet());
      Map<Integer, Long> shown = rowsOn(whole, List.of(store.rows));
      if (!whole.isEmpty() && !hasHad(whole, shown)) {
        throw new Violation(
            Violation.Kind.CONSISTENT_BUT_TORN, "partitions " + whole + " show " + shown);
      }
    }
  }

  private boolean hasHad(Set<Integer> partitions, Map<Integer, Long> shown) {
    for (int at = models.database().states.size() - 1; at >= 0; at--) {
      if (rowsOn(partitions, models.database().states.get(at).values()).equals(shown)) {
        return true;
      }
    }
    return false;
  }

  private Map<Integer, Long> rowsOn(
      Set<Integer> partitions, Collection<NavigableMap<Integer, Long>> tables) {
    int count = partitionsByStateId.size() / models.database().tables.size();
    Map<Integer, Long> rows = new TreeMap<>();
    tables.forEach(rows::putAll);
    rows.keySet()
        .removeIf(
            id -> !partitions.contains(Key.partitionOf(id.toString().getBytes(UTF_8), count)));
    return rows;
  }

  /**
   * A replica owes a row of the source if that has been there from the start, or if a change before
   * the replica's offset brought it.
   */
  private boolean isOwed(Watched watched, int id, long firstValue) {
    String key = Integer.toString(id);
    int partitions = models.kafka().topic(watched.partition.topic()).partitions().size();
    if (Key.partitionOf(key.getBytes(UTF_8), partitions) != watched.partition.partition()) {
      return false;
    }
    if (firstValue <= lastInitialValue || !historyIsTrue || handsRowsOverInSteps) {
      return firstValue <= lastInitialValue;
    }
    long epoch = 0;
    for (ProducerRecord<byte[], byte[]> record :
        models
            .kafka()
            .log(watched.partition)
            .records
            .subList(0, (int) watched.state().position().offset())) {
      Message message = decoder.decode(record.value());
      epoch = Math.max(epoch, message.origin().epoch());
      if (message.origin().epoch() == epoch
          && !message.origin().isFlagged()
          && message.action() == Action.PUT
          && key.equals(message.location().rowId())
          && ((Row) message.entity()).get("v").longValue() >= firstValue) {
        return true;
      }
    }
    return false;
  }
}
