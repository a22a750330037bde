package io.distributary.redis.scan;

import static redis.clients.jedis.Protocol.Command.EXISTS;
import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.UNLINK;

import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.deployment.RedisDeployment;
import io.distributary.redis.layout.KeyNames;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a sweep tell whether a set of {@link WrittenIds} is whole. Redis shows no difference between
 * an empty set and a lost one, and the next write makes a lost set anew.
 *
 * <p>So each set gets a marker before its first id, and then a state document notes its slot. A
 * noted set that lacks the marker was lost at some time.
 */
public final class IdSetMarkers {
  /** It is no UTF-8, so it is no id. */
  private static final byte[] MARKER = {(byte) 0xff};

  private final RedisDeployment redis;
  private final Map<Integer, String> identities = new HashMap<>();

  /** For one call of the store, since it remembers the databases' identities. */
  public IdSetMarkers(RedisDeployment redis) {
    this.redis = redis;
  }

  static Object marker() {
    return MARKER;
  }

  static boolean isMarker(Object member) {
    return Arrays.equals(MARKER, (byte[]) member);
  }

  /** Marks those of the targets' sets in these slots that have never had a marker. */
  public void markNew(Map<Target, List<Integer>> slots) {
    List<Target> due =
        slots.keySet().stream().filter(target -> redis.hasDatabase(KeyNames.db(target))).toList();
    for (int tries = 0; !due.isEmpty(); tries++) {
      if (tries == RedisDeployment.TRIES_BESIDE_OTHER_TASKS) {
        throw RedisDeployment.stateKeepsChanging();
      }
      Map<String, StateDocument> notes = redis.read(due.stream().map(IdSetMarkers::id).toList());
      List<Target> contended = new ArrayList<>();
      for (Target target : due) {
        if (!tryToMark(target, notes.get(id(target)), Objects.requireNonNull(slots.get(target)))) {
          contended.add(target);
        }
      }
      due = contended;
    }
  }

  /** Removes the sets of a target that is done with. A writer that returns starts new ones. */
  public void removeSets(Target target) {
    StateDocument note = redis.read(List.of(id(target))).get(id(target));
    Set<Integer> slots = notedSlots(target);
    if (note != null && redis.tryToChange(List.of(new StateChange(id(target), note, null)))) {
      redis.call(
          KeyNames.db(target),
          slots.stream()
              .map(slot -> new RedisCommand(UNLINK, KeyNames.writtenIds(target, slot)))
              .toList());
    }
  }

  /** The slots whose sets must have a marker from now on. */
  Set<Integer> notedSlots(Target target) {
    BitSet noted = parse(target, redis.read(List.of(id(target))).get(id(target)));
    return noted == null
        ? Set.of()
        : noted.stream().mapToObj(IdSetMarkers::slot).collect(Collectors.toSet());
  }

  /** Declares these sets whole. */
  void mark(Target target, Collection<Integer> slots) {
    redis.call(
        KeyNames.db(target),
        slots.stream()
            .map(slot -> new RedisCommand(SADD, KeyNames.writtenIds(target, slot), MARKER))
            .toList());
  }

  private boolean tryToMark(Target target, @Nullable StateDocument note, List<Integer> slots) {
    BitSet before = parse(target, note);
    BitSet noted = before == null ? new BitSet() : before;
    Set<Integer> fresh = new HashSet<>();
    slots.stream().filter(slot -> !noted.get(bit(slot))).forEach(fresh::add);
    if (before == null) {
      fresh.addAll(slotsWithSets(target));
    } else if (fresh.isEmpty()) {
      return true;
    }
    mark(target, fresh);
    fresh.forEach(slot -> noted.set(bit(slot)));
    String text = prefix(target) + Base64.getEncoder().encodeToString(noted.toByteArray());
    StateDocument next = new StateDocument(note == null ? 1 : note.revision() + 1, text);
    return redis.tryToChange(List.of(new StateChange(id(target), note, next)));
  }

  /** Sets from a release that wrote no markers are taken to be whole. */
  private List<Integer> slotsWithSets(Target target) {
    List<Integer> slots = redis.slots();
    List<Object> replies =
        redis.call(
            KeyNames.db(target),
            slots.stream()
                .map(slot -> new RedisCommand(EXISTS, KeyNames.writtenIds(target, slot)))
                .toList());
    return IntStream.range(0, slots.size())
        .filter(at -> replies.get(at).equals(1L))
        .mapToObj(slots::get)
        .toList();
  }

  private @Nullable BitSet parse(Target target, @Nullable StateDocument note) {
    String prefix = prefix(target);
    return note == null || !note.json().startsWith(prefix)
        ? null
        : BitSet.valueOf(Base64.getDecoder().decode(note.json().substring(prefix.length())));
  }

  /** A note holds for one identity of its database only: a flush takes the rows with the sets. */
  private String prefix(Target target) {
    return identities.computeIfAbsent(KeyNames.db(target), redis::identity) + " ";
  }

  private static String id(Target target) {
    return KeyNames.ID_SET_MARKERS + target.db() + "/" + target.name();
  }

  private static int bit(int slot) {
    return slot - Keyspace.NO_SLOT;
  }

  private static int slot(int bit) {
    return bit + Keyspace.NO_SLOT;
  }
}
