package io.distributary.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.EVALSHA;
import static redis.clients.jedis.Protocol.Command.SCRIPT;

import io.distributary.redis.KeyChange.Guarded;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import redis.clients.jedis.commands.ProtocolCommand;

/** Calls of {@code apply.lua}, which makes guarded changes. */
final class Script {
  /** Known to the script only. */
  static final ProtocolCommand HSET_IF_EXISTS = () -> "HSET-IF-EXISTS".getBytes(UTF_8);

  /** Goes ahead of each pipeline that calls the script, since Redis may forget it at any time. */
  static final Command LOAD;

  private static final byte[] DIGEST;

  static {
    try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream("apply.lua"))) {
      byte[] source = in.readAllBytes();
      LOAD = new Command(SCRIPT, "LOAD", source);
      byte[] sha1 = MessageDigest.getInstance("SHA-1").digest(source);
      DIGEST = HexFormat.of().formatHex(sha1).getBytes(UTF_8);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private Script() {}

  static Command call(int selectedDb, List<Guarded> changes) {
    List<Object> arguments = new ArrayList<>(List.of(DIGEST, changes.size()));
    changes.forEach(change -> arguments.add(change.key()));
    arguments.add(selectedDb);
    for (Guarded change : changes) {
      KeyChange.Guard guard = change.guard();
      arguments.addAll(List.of(change.db(), guard.kind(), guard.field(), guard.value()));
    }
    for (int at = 0; at < changes.size(); at++) {
      for (Command command : changes.get(at).commands()) {
        List<Object> all = command.arguments();
        List<Object> afterKey = all.subList(1, all.size());
        arguments.addAll(List.of(at + 1, command.name().getRaw(), afterKey.size()));
        arguments.addAll(afterKey);
      }
    }
    return new Command(EVALSHA, arguments.toArray());
  }

  /** Whether the reply says that a guard did not hold. */
  static boolean declined(Object reply) {
    return reply.equals(0L);
  }
}
