package io.distributary.sink.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Action;
import io.distributary.protocol.CutMark;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Origin;
import io.distributary.protocol.Row;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A table {@code shop.NAME (id, a, b)} in memory, published as the source publishes a dataset. */
public final class DatasetFeed {
  public static final Entity.TableSchema SCHEMA =
      new Entity.TableSchema(
          List.of(
              new Entity.Column("id", "bigint", false),
              new Entity.Column("a", "varchar(20)", true),
              new Entity.Column("b", "varchar(20)", true)),
          List.of("id"));

  private final Topic topic;
  private final String table;
  private final Map<Integer, String> rows = new TreeMap<>();
  private long[] seqs;
  private int partitions;
  private long epoch = 1;
  private long generation = 1;
  private long snapshot;
  private String identity;
  private boolean marksCuts;

  public DatasetFeed(Topic topic, String table) {
    this.topic = topic;
    this.table = table;
    this.seqs = new long[topic.partitions()];
    this.partitions = topic.partitions();
  }

  /** What a copy must hold, in the form of {@link SinkContract#rows}. */
  public Map<String, Map<String, String>> expected() {
    Map<String, Map<String, String>> expected = new TreeMap<>();
    rows.forEach((id, a) -> expected.put(id.toString(), Map.of("id", id.toString(), "a", a)));
    return expected;
  }

  /** The column {@code a} by id. What a test changes here, no message tells of. */
  public Map<Integer, String> table() {
    return rows;
  }

  /** Sets {@code a}, or with null deletes the row, and publishes the change. */
  public DatasetFeed change(int id, String a) {
    rows.compute(id, (any, old) -> a);
    publish(id, Origin.NONE);
    return this;
  }

  public DatasetFeed snapshot() {
    return begin().republish().end();
  }

  public DatasetFeed begin() {
    snapshot++;
    everywhere(
        snapshot,
        Action.SNAPSHOT_BEGIN,
        new Entity.SnapshotBegin(generation, partitions, "elsewhere"));
    return everywhere(snapshot, Action.SCHEMA, SCHEMA);
  }

  public DatasetFeed republish() {
    rows.keySet().forEach(id -> publish(id, snapshot));
    return this;
  }

  public DatasetFeed end() {
    return everywhere(snapshot, Action.SNAPSHOT_END, Entity.NONE);
  }

  public DatasetFeed heartbeat() {
    return everywhere(Origin.NONE, Action.HEARTBEAT, new Entity.Heartbeat(generation));
  }

  /** Sends the partition's next message with an action that does not exist. */
  public void malformed(int partition) {
    Origin origin = new Origin(table, epoch, seqs[partition]++, Origin.NONE, Origin.NONE);
    String put = new String(MessageEncoder.encode(row(1, "x").withOrigin(origin)), UTF_8);
    topic.send(partition, "1".getBytes(UTF_8), put.replace("\"put\"", "\"pot\"").getBytes(UTF_8));
  }

  public void heartbeat(int partition) {
    send(partition, null, Origin.NONE, heartbeatMessage());
  }

  private Message heartbeatMessage() {
    return new Message(
        new Location.MySql("shop", table, null),
        Action.HEARTBEAT,
        new Entity.Heartbeat(generation));
  }

  /** Without one, it publishes as a source of the first release does. */
  public DatasetFeed identity(String its) {
    identity = its;
    return this;
  }

  /**
   * Sends a heartbeat with the mark. From the first on, it publishes as a source that marks cuts.
   */
  public DatasetFeed mark(int partition, CutMark mark) {
    marksCuts = true;
    send(partition, null, Origin.NONE, heartbeatMessage(), Map.of(CutMark.HEADER, mark.text()));
    return this;
  }

  /** As a source's task does when it starts. */
  public DatasetFeed schema() {
    return everywhere(Origin.NONE, Action.SCHEMA, SCHEMA);
  }

  public DatasetFeed newGeneration() {
    generation++;
    return this;
  }

  /** Goes on with only the first so many of the topic's partitions, as a new source would. */
  public DatasetFeed repartition(int count) {
    partitions = count;
    return newEpoch().newGeneration();
  }

  public DatasetFeed newEpoch() {
    epoch++;
    seqs = new long[topic.partitions()];
    return this;
  }

  /** Sends a put that is no part of the table, as a repeat or a replaced task would. */
  public void stray(long itsEpoch, long seq, int id, String a) {
    topic.send(
        0,
        null,
        MessageEncoder.encode(
            row(id, a).withOrigin(new Origin(table, itsEpoch, seq, Origin.NONE, Origin.NONE))));
  }

  public int partitionOf(int id) {
    return Key.partitionOf(keyOf(id), partitions);
  }

  private static byte[] keyOf(int id) {
    return Integer.toString(id).getBytes(UTF_8);
  }

  private void publish(int id, long flag) {
    send(partitionOf(id), keyOf(id), flag, row(id, rows.get(id)));
  }

  private Message row(int id, String a) {
    Location location = new Location.MySql("shop", table, Key.of(Map.of("id", id)));
    return a == null
        ? new Message(location, Action.DELETE, Entity.NONE)
        : new Message(location, Action.PUT, Row.of(new TreeMap<>(Map.of("id", id, "a", a))));
  }

  private DatasetFeed everywhere(long flag, Action action, Entity entity) {
    for (int partition = 0; partition < partitions; partition++) {
      send(
          partition,
          null,
          flag,
          new Message(new Location.MySql("shop", table, null), action, entity));
    }
    return this;
  }

  private void send(int partition, byte[] key, long flag, Message message) {
    send(
        partition,
        key,
        flag,
        message,
        marksCuts && key == null ? Map.of(CutMark.HEADER, CutMark.NO_MARK) : Map.of());
  }

  private void send(
      int partition, byte[] key, long flag, Message message, Map<String, String> headers) {
    long ts = flag == Origin.NONE ? System.currentTimeMillis() : Origin.NONE;
    Origin origin = new Origin(table, epoch, seqs[partition]++, flag, ts);
    Message identified = key == null && identity != null ? message.withIdentity(identity) : message;
    topic.send(partition, key, MessageEncoder.encode(identified.withOrigin(origin)), headers);
  }
}
