package io.distributary.redis.layout;

import static io.distributary.redis.client.Keyspace.NO_SLOT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.redis.client.Keyspace;
import io.distributary.sink.store.Target;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/** The names of the sink's own keys. They are stored, so they never change. */
public final class KeyNames {
  /** What the ids of the state documents start with that say which sets of ids have a marker. */
  public static final String ID_SET_MARKERS = "id-sets/";

  private KeyNames() {}

  /**
   * For each slot, the least number that hashes to it. It is computed when a Cluster first asks.
   */
  private static final class Tags {
    static final int[] OF_SLOT = new int[Protocol.CLUSTER_HASHSLOTS];

    static {
      for (int tag = 1, found = 0; found < OF_SLOT.length; tag++) {
        int slot = JedisClusterCRC16.getSlot(Integer.toString(tag));
        if (OF_SLOT[slot] == 0) {
          OF_SLOT[slot] = tag;
          found++;
        }
      }
    }
  }

  public static int db(Target target) {
    return Integer.parseInt(target.db());
  }

  /** The set of the ids that a dataset has written to the target. */
  public static byte[] writtenIds(Target target, int slot) {
    return own(slot, "ids:" + target.name());
  }

  /** A key that is never written. */
  public static byte[] nothing() {
    return own(NO_SLOT, "nothing");
  }

  /** The set of the templates that sinks write to a database. */
  public static byte[] layouts() {
    return own(NO_SLOT, "layouts");
  }

  /** The hash of all state documents. */
  public static byte[] state(int slot) {
    return own(slot, "state");
  }

  /** One of the hashes of the state documents whose ids start with {@code kind}. */
  public static byte[] rowStates(String kind, int number, int slot) {
    return own(slot, "state:" + kind + number);
  }

  /** Changes whenever the state with this id does, so that a task can watch its own state only. */
  public static byte[] fence(String stateId) {
    return own(NO_SLOT, "fence:" + stateId);
  }

  /** A random token in each database, which goes when the database is flushed. */
  public static byte[] identity() {
    return own(NO_SLOT, "identity");
  }

  private static byte[] own(int slot, String name) {
    String tag = slot == NO_SLOT ? "" : "{" + Tags.OF_SLOT[slot] + "}:";
    return (Keyspace.OWN_PREFIX + tag + name).getBytes(UTF_8);
  }
}
