package io.distributary.redis.deployment;

import io.distributary.base.UnavailableException;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.plan.WrittenIds;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.List;
import java.util.Map;

/** How batches and the state hash are kept on one node, or in a Cluster. */
public interface RedisDeployment extends Keyspace {
  /** How often a batch is planned anew because another client changed a key that it edits. */
  int TRIES_WHILE_KEYS_CHANGE = 5;

  /** How often {@link #tryToChange} is worth trying before the task backs off. */
  int TRIES_BESIDE_OTHER_TASKS = 10;

  /** For validation: tries what every batch will need of the server, and changes nothing. */
  void requireUsable();

  /** A token that changes when the database is wiped. */
  String identity(int db);

  /** Called every few seconds, even by an idle sink, with the targets in use in the database. */
  void refresh(int db, List<Target> targets);

  /** Those of the documents that exist in the state hash. */
  Map<String, StateDocument> read(List<String> ids);

  Map<String, StateDocument> readAll(String prefix);

  /**
   * As {@link io.distributary.sink.store.Store#write}.
   *
   * @param identities what {@link #identity} last gave for each database
   */
  void write(
      List<Write> writes,
      WrittenIds ids,
      List<StateChange> changes,
      Map<Integer, String> identities);

  /** Writes state alone. False if it was not as expected. */
  default boolean tryToChange(List<StateChange> changes) {
    try {
      write(List.of(), WrittenIds.NONE, changes, Map.of());
      return true;
    } catch (StaleStateException e) {
      return false;
    }
  }

  static UnavailableException stateKeepsChanging() {
    return new UnavailableException("Other tasks keep changing the state that this one shares");
  }

  static UnavailableException keysKeepChanging() {
    return new UnavailableException("Another client keeps changing keys that the batch edits");
  }
}
