package io.distributary.simulation;

import io.distributary.protocol.Action;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Messages;
import io.distributary.protocol.Origin;
import io.distributary.protocol.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** What applications, operators and Kafka do to an installation while it runs. */
final class OutsideEvents {
  static final TopicPartition SECOND_WRITERS = new TopicPartition("inbound", 0);

  private static final int IDS = 12;
  private static final int FORGED_ID = 50;
  private static final Messages.TableRows TARGET_ROWS = Messages.rows("shop", "orders");

  private final Setup setup;
  private final Models models;
  private final SplittableRandom random;
  private final List<TableModel> tables;
  private final List<TopicPartition> partitions;
  private final Invariants invariants;
  private final Map<Integer, Long> secondWritersRows = new HashMap<>();

  OutsideEvents(
      Setup setup, Models models, List<TopicPartition> partitions, Invariants invariants) {
    this.setup = setup;
    this.models = models;
    this.random = models.random();
    this.tables = List.copyOf(models.database().tables.values());
    this.partitions = partitions;
    this.invariants = invariants;
  }

  static void insertFirstRows(DatabaseModel database, SplittableRandom random) {
    List<TableModel> tables = List.copyOf(database.tables.values());
    for (int id = 0; id < IDS; id += random.nextInt(1, 3)) {
      database.put(tables.get(random.nextInt(tables.size())), id);
    }
    database.changeRows.clear();
    database.endTransaction();
  }

  /** The rows that the copy must end with. */
  Map<Integer, Long> expectedRows() {
    Map<Integer, Long> expected = new TreeMap<>(secondWritersRows);
    tables.forEach(table -> expected.putAll(table.rows));
    return expected;
  }

  boolean secondWriterHasJoined() {
    return !secondWritersRows.isEmpty();
  }

  void commit() {
    for (int rows = random.nextInt(3); rows >= 0; rows--) {
      changeRow();
    }
    models.database().endTransaction();
  }

  /** No id is ever in two shards. */
  private void changeRow() {
    int id = random.nextInt(IDS);
    TableModel holder =
        tables.stream().filter(table -> table.rows.containsKey(id)).findAny().orElse(null);
    TableModel table = anyOf(tables);
    boolean deletes = holder != null && random.nextInt(3) == 0;
    if (holder != null && (deletes || !holder.equals(table))) {
      models.database().delete(holder, id);
    }
    if (!deletes) {
      models.database().put(table, id);
    }
    trace(
        "row "
            + id
            + (deletes ? " is deleted" : " is " + table.rows.get(id) + " in " + table.name()));
  }

  /**
   * It joins only a target that the dataset has claimed and filled, and mostly once sweeps have
   * begun.
   */
  void letSecondWriterWrite() {
    if (!setup.hasSecondWriter()
        || invariants.store.rows.isEmpty()
        || (!invariants.store.wasScanned && random.nextInt(8) != 0)) {
      return;
    }
    int id = Invariants.FIRST_FOREIGN_ID + secondWritersRows.size();
    secondWritersRows.put(id, (long) -id);
    trace("the second writer sends row " + id);
    append(SECOND_WRITERS, TARGET_ROWS.put(Map.of("id", id), Map.of("id", id, "v", -id)).value());
  }

  void mishap() {
    TableModel table = anyOf(tables);
    TopicPartition partition = anyOf(partitions);
    KafkaModel.PartitionLog log = models.kafka().log(partition);
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> {
        int id = random.nextInt(IDS);
        trace(table.name() + " is truncated from row " + id);
        models.database().truncateFrom(table, id);
      }
      case 3, 4 -> {
        trace("a repair of " + table.name() + " is requested");
        models.metadata().requestRepair(table.name());
      }
      case 5 -> {
        trace("the binlog is purged");
        models.database().purgeBinlog();
      }
      case 6, 7 -> {
        log.start = random.nextInt(log.start, log.end() + 1);
        trace("retention drops " + partition + " up to " + log.start);
      }
      case 8 -> {
        log.loseLast(random.nextInt(1, 6));
        trace("Kafka loses " + partition + " from " + log.end());
        invariants.historyWasRewritten();
      }
      case 9 -> forgeRecord(partition, log);
      default -> wipe();
    }
  }

  /** Another producer sends a row with the origin that the source's next message would have. */
  private void forgeRecord(TopicPartition partition, KafkaModel.PartitionLog log) {
    if (log.end() < 2) {
      return;
    }
    Message last = new MessageDecoder().decode(log.records.get(log.end() - 1).value());
    Origin origin = last.origin();
    boolean raisesEpoch = random.nextBoolean();
    Origin forged =
        new Origin(
            origin.dataset(),
            origin.epoch() + (raisesEpoch ? 1_000_000 : 0),
            origin.seq() + 1_000,
            Origin.NONE,
            Origin.NONE);
    Location.MySql table = (Location.MySql) last.location();
    Location row = new Location.MySql(table.db(), table.table(), Key.of(Map.of("id", FORGED_ID)));
    trace("another producer writes " + forged + " to " + partition);
    append(
        partition,
        MessageEncoder.encode(
            new Message(row, Action.PUT, Row.of(Map.of("id", FORGED_ID, "v", 0)))
                .withOrigin(forged)));
    invariants.historyWasRewritten();
  }

  /** A second writer's rows would come back first, and the dataset would rightly refuse them. */
  private void wipe() {
    if (setup.hasSecondWriter()) {
      return;
    }
    boolean withState = random.nextBoolean();
    trace(withState ? "the store is flushed" : "the target is dropped");
    invariants.store.dropTable();
    if (withState) {
      invariants.store.states.clear();
    }
    invariants.targetWasWiped();
  }

  private void append(TopicPartition partition, byte[] value) {
    models
        .kafka()
        .append(
            new ProducerRecord<>(
                partition.topic(), partition.partition(), models.time().nowMs(), null, value));
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void trace(String event) {
    models.trace().accept(event);
  }
}
