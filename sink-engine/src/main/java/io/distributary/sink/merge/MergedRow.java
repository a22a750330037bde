package io.distributary.sink.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.routing.Route;
import io.distributary.sink.state.RowHolders;
import io.distributary.sink.state.RowHolders.Waiting;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One row of a merged target while a batch is planned: who holds it, and what the target must get
 * for each write. It does no I/O.
 */
final class MergedRow {
  final String stateId;
  final String merge;

  /** The batch's first write to the row, and where that came from. */
  final Write firstWrite;

  final Route firstRoute;

  private @Nullable StateDocument document;
  private @Nullable RowHolders stored;
  private @Nullable String holder;
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();
  private boolean hasWaited;

  MergedRow(String stateId, Write firstWrite, Route firstRoute) {
    this.stateId = stateId;
    this.merge = Objects.requireNonNull(firstRoute.state().merge()).id();
    this.firstWrite = firstWrite;
    this.firstRoute = firstRoute;
  }

  /** The holders that a document gives, unless it is left from an earlier merge. */
  static @Nullable RowHolders holdersIn(String id, @Nullable StateDocument document, String merge) {
    RowHolders holders = document == null ? null : StateFormat.read(id, document, RowHolders.class);
    return holders != null && holders.merge().equals(merge) ? holders : null;
  }

  /** Starts from a stored document. Writers that have left the target hold nothing. */
  void load(@Nullable StateDocument found, Set<String> activeWriters) {
    document = found;
    stored = holdersIn(stateId, found, merge);
    holder = stored != null && activeWriters.contains(stored.holder()) ? stored.holder() : null;
    waiting.clear();
    hasWaited = false;
    if (stored != null) {
      stored.waiting().stream()
          .filter(its -> activeWriters.contains(its.writer()))
          .forEach(its -> waiting.put(its.writer(), its));
    }
  }

  @Nullable StateDocument document() {
    return document;
  }

  boolean hasNoRecord() {
    return stored == null;
  }

  boolean isUndecided() {
    return stored != null && stored.holder().equals(RowHolders.UNDECIDED);
  }

  boolean isFree() {
    return holder == null;
  }

  void giveTo(String writer) {
    holder = writer;
  }

  boolean isContested() {
    return !waiting.isEmpty();
  }

  boolean wasContested() {
    return stored != null && !stored.waiting().isEmpty();
  }

  /** Takes one writer's put, patch or delete. Returns what the target must get for it, if any. */
  @Nullable Write apply(Write write, String writer, SourceLocation source, long nowMs) {
    Waiting own = waiting.get(writer);
    boolean mayWrite = holder == null || holder.equals(writer);
    if (write.action() == Action.DELETE) {
      waiting.remove(writer);
      return mayWrite ? handOn(write) : null;
    }
    if (write.action() == Action.PATCH && own == null) {
      return mayWrite ? write : null;
    }
    Write put = write.action() == Action.PATCH && own != null ? patched(own, write) : write;
    if (mayWrite) {
      holder = writer;
      waiting.remove(writer);
      return put;
    }
    hasWaited = true;
    waiting.put(
        writer, new Waiting(writer, encode(put, source), own == null ? nowMs : own.sinceMs()));
    return null;
  }

  private Write handOn(Write delete) {
    Waiting next = waiting.values().stream().findFirst().orElse(null);
    if (next == null) {
      holder = null;
      return delete;
    }
    holder = next.writer();
    waiting.remove(holder);
    Message put = decode(next);
    return delete.asPut((Row) put.entity(), put.jsonNulls());
  }

  private static Write patched(Waiting own, Write patch) {
    Message put = decode(own);
    Row changed = (Row) patch.entity();
    Map<String, Value> fields = new LinkedHashMap<>(((Row) put.entity()).toMap());
    fields.putAll(changed.toMap());
    Set<String> jsonNulls = new TreeSet<>(put.jsonNulls());
    changed.names().forEach(jsonNulls::remove);
    jsonNulls.addAll(patch.jsonNulls());
    return patch.asPut(Row.of(fields), jsonNulls);
  }

  private static String encode(Write put, SourceLocation source) {
    Location location = new Location.MySql(source.db(), source.table(), put.key());
    Message message = new Message(null, location, Action.PUT, put.entity(), null, put.jsonNulls());
    return new String(MessageEncoder.encode(message), UTF_8);
  }

  static Message decode(Waiting waiting) {
    return new MessageDecoder().decode(waiting.message().getBytes(UTF_8));
  }

  /**
   * What stores the row's present holders. Null if the write needs no comparison: a recorded holder
   * is replaced by no one but itself.
   */
  @Nullable StateChange change(TimeSource time) {
    RowHolders now =
        holder == null ? null : new RowHolders(merge, holder, List.copyOf(waiting.values()));
    // If a row has come and gone in one batch, a replaced task may still be about to store it.
    if (!Objects.equals(now, stored) || (hasWaited && now != null)) {
      return StateFormat.change(stateId, document, now, time);
    }
    return now == null ? StateChange.unchanged(stateId, document) : null;
  }
}
