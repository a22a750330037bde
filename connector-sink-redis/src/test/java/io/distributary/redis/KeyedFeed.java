package io.distributary.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Origin;
import io.distributary.protocol.Row;
import io.distributary.sink.testing.Topic;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A dataset of users with a key of the test's choice, published as the source does. */
final class KeyedFeed {
  /** A row. Only its score may be null. */
  record User(int id, String email, String team, Double score) {
    Map<String, Object> columns() {
      Map<String, Object> columns = new LinkedHashMap<>();
      columns.put("id", id);
      columns.put("email", email);
      columns.put("team", team);
      columns.put("score", score);
      return columns;
    }
  }

  final Topic topic;
  private final long[] seqs;
  private List<String> key;
  private Map<Key, User> published = Map.of();
  private long snapshot;
  private long generation = 1;

  KeyedFeed(String name, int partitions, String... key) {
    this.topic = new Topic(name, partitions);
    this.seqs = new long[partitions];
    this.key = List.of(key);
  }

  /** Sends what differs from the last call. */
  void change(Collection<User> users) {
    Map<Key, User> now = byKey(users);
    now.forEach(
        (its, user) -> {
          if (!user.equals(published.get(its))) {
            send(its, Origin.NONE, Action.PUT, Row.of(user.columns()));
          }
        });
    published.keySet().stream()
        .filter(its -> !now.containsKey(its))
        .forEach(its -> send(its, Origin.NONE, Action.DELETE, Entity.NONE));
    published = now;
  }

  /** For after a change that no message told of. */
  KeyedFeed inDoubt() {
    generation++;
    return this;
  }

  KeyedFeed keyedBy(String... columns) {
    key = List.of(columns);
    return inDoubt();
  }

  void snapshot(Collection<User> users) {
    snapshot++;
    everywhere(Action.SNAPSHOT_BEGIN, new Entity.SnapshotBegin(generation, seqs.length, "server"));
    List<Entity.Column> columns =
        Stream.of("id", "email", "team", "score")
            .map(name -> new Entity.Column(name, "text", name.equals("score")))
            .toList();
    everywhere(Action.SCHEMA, new Entity.TableSchema(columns, key));
    published = byKey(users);
    published.forEach((its, user) -> send(its, snapshot, Action.PUT, Row.of(user.columns())));
    everywhere(Action.SNAPSHOT_END, Entity.NONE);
  }

  private Map<Key, User> byKey(Collection<User> users) {
    Map<Key, User> rows = new LinkedHashMap<>();
    for (User user : users) {
      Map<String, Object> columns = user.columns();
      columns.keySet().retainAll(key);
      rows.put(Key.of(columns), user);
    }
    return rows;
  }

  private void everywhere(Action action, Entity entity) {
    for (int partition = 0; partition < seqs.length; partition++) {
      topic.send(partition, null, message(partition, null, snapshot, action, entity));
    }
  }

  private void send(Key row, long flag, Action action, Entity entity) {
    byte[] text = row.text().getBytes(UTF_8);
    int partition = Key.partitionOf(text, seqs.length);
    topic.send(partition, text, message(partition, row, flag, action, entity));
  }

  private byte[] message(int partition, Key row, long flag, Action action, Entity entity) {
    Origin origin = new Origin(topic.name(), 1, seqs[partition]++, flag, Origin.NONE);
    Location location = new Location.MySql("shop", topic.name(), row);
    return MessageEncoder.encode(new Message(location, action, entity).withOrigin(origin));
  }
}
