package io.distributary.redis.client;

import io.distributary.protocol.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/** The keys of one node or of a Cluster. Once a call has failed, it is of no more use. */
public interface Keyspace {
  /** What the names of the sink's own keys start with. */
  String OWN_PREFIX = "_distributary:";

  /** Stands for the slot of a key outside a Cluster. */
  int NO_SLOT = -1;

  /** A Cluster has slots, has only database 0, and cannot apply a batch as one. */
  boolean isCluster();

  boolean hasDatabase(int db);

  default BadRecordException missingDatabase(int db) {
    return new BadRecordException(
        "this Redis has no database " + db + (isCluster() ? "; a Cluster has only 0" : ""));
  }

  /** Runs commands on one key each, in any order. The only error among the replies is WRONGTYPE. */
  List<Object> ask(int db, List<RedisCommand> commands);

  /** As {@link #ask}, but no reply is an error. */
  default List<Object> call(int db, List<RedisCommand> commands) {
    return Replies.checked(commands, ask(db, commands));
  }

  /** The primaries as of now, each with a number that changes when its share of the keys does. */
  Map<HostAndPort, Integer> primaries();

  Object askPrimary(HostAndPort primary, int db, RedisCommand command);

  /** Every slot that a key can have. */
  default List<Integer> slots() {
    return isCluster()
        ? IntStream.range(0, Protocol.CLUSTER_HASHSLOTS).boxed().toList()
        : List.of(NO_SLOT);
  }
}
