package io.distributary.es.document;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.Backoff;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.es.client.Rest;
import io.distributary.es.client.ServerError;
import io.distributary.es.client.StoredDocument;
import io.distributary.es.index.IndexCache;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sends writes that each name a different document. Each send draws new versions, so a request that
 * arrives late loses to every one that was sent after it, by this task or by its successor.
 */
final class RoundSender {
  private static final int BULK_BYTES = 3 << 19;
  // A bulk that the server holds up must not leave its other threads without work.
  private static final int BULKS_IN_FLIGHT = 6;

  /** After this many sends in a row that get nothing done, the engine's back-off takes over. */
  private static final int FRUITLESS_SENDS = 4;

  // The last match counts: the reason starts with the document's id, which can be any text.
  private static final Pattern CURRENT_VERSION =
      Pattern.compile("(?s).*current version \\[(\\d+)]");

  private final Rest rest;
  private final IndexCache indexCache;
  private final Documents documents;
  private final StrayDocuments strays;
  private final TimeSource time;
  private Map<String, List<ServerError>> refusals = new HashMap<>();
  private int bulkBytes = BULK_BYTES;

  RoundSender(
      Rest rest,
      IndexCache indexCache,
      Documents documents,
      StrayDocuments strays,
      TimeSource time) {
    this.rest = rest;
    this.indexCache = indexCache;
    this.documents = documents;
    this.strays = strays;
    this.time = time;
  }

  /** Applies the writes, and adds those that can never be applied to {@code rejections}. */
  void send(List<Write> round, List<Rejection> rejections, OwnershipCheck ownership) {
    new Round(rejections, ownership).apply(round);
  }

  /** Why each index has refused documents since the last call. */
  Map<String, List<ServerError>> takeRefusals() {
    Map<String, List<ServerError>> taken = refusals;
    refusals = new HashMap<>();
    return taken;
  }

  /** Sends one round, and again what the server could not take yet. */
  private final class Round implements BulkPipeline.Listener {
    private final List<Rejection> rejections;
    private final OwnershipCheck ownership;

    /** For each write that met a later version, that version. */
    private final IdentityHashMap<Write, Long> versionsMet = new IdentityHashMap<>();

    private List<Write> again = new ArrayList<>();
    private boolean conflicted;
    private boolean shrank;
    private @Nullable ServerError setback;

    Round(List<Rejection> rejections, OwnershipCheck ownership) {
      this.rejections = rejections;
      this.ownership = ownership;
    }

    void apply(List<Write> round) {
      Backoff backoff =
          new Backoff(Duration.ofMillis(20), Duration.ofMillis(200), TimeSource.SYSTEM);
      int fruitless = 0;
      for (List<Write> pending = round; !pending.isEmpty(); pending = again) {
        boolean busy = setback != null && setback.kind() == ServerError.Kind.BUSY;
        if (busy) {
          pause(backoff.nextDelayMs());
        }
        if (conflicted) {
          // Renewed before the check: a task that takes over after it still gets later versions.
          pending.stream().map(Write::lease).distinct().forEach(Lease::renew);
        }
        if (conflicted || busy) {
          ownership.repeat();
        }
        send(pending, busy ? 1 : BULKS_IN_FLIGHT);
        fruitless = again.size() < pending.size() || shrank ? 0 : fruitless + 1;
        if (fruitless == FRUITLESS_SENDS) {
          throw new UnavailableException("Elasticsearch keeps putting writes off: " + setback);
        }
      }
    }

    private void pause(long ms) {
      try {
        time.sleep(ms);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new UnavailableException("The wait for Elasticsearch was interrupted");
      }
    }

    private void send(List<Write> writes, int inFlight) {
      again = new ArrayList<>();
      conflicted = false;
      shrank = false;
      setback = null;
      try (BulkPipeline bulks = new BulkPipeline(rest, this, bulkBytes, inFlight, writes)) {
        List<Write> patches = new ArrayList<>();
        for (Write write : writes) {
          switch (write.action()) {
            case PATCH -> patches.add(write);
            case DELETE -> bulks.add(write, indexCache.address(write), version(write), null, null);
            default -> add(bulks, write, version(write), () -> documents.fields(write).json());
          }
        }
        // What a task reads once it has lost its partition may be newer than its patches.
        documents.read(
            patches,
            ownership::repeat,
            (patch, stored) -> {
              if (stored.hasNoIndex()) {
                throw IndexCache.gone(patch.target().name());
              }
              add(
                  bulks,
                  patch,
                  versionAfter(stored, patch),
                  () -> documents.patched(patch, stored));
            });
        bulks.finish();
      }
    }

    private void add(
        BulkPipeline bulks, Write write, long version, Supplier<@Nullable Value> document) {
      try {
        Value source = document.get();
        if (source != null) {
          bulks.add(write, indexCache.address(write), version, source, documents.pipeline(write));
        }
      } catch (BadRecordException e) {
        rejections.add(new Rejection(write, String.valueOf(e.getMessage())));
      }
    }

    /**
     * The lease's next version or, if another program has given the document a higher one, the next
     * after that.
     */
    private long version(Write write) {
      long version = write.lease().nextVersion();
      Long met = versionsMet.isEmpty() ? null : versionsMet.get(write);
      if (met == null || met < version) {
        return version;
      }
      return following(met);
    }

    /** The very next version, so that any write since the read makes the patch read again. */
    private long versionAfter(StoredDocument read, Write patch) {
      // The lease keeps in step, so that its next put need not be sent twice.
      patch.lease().nextVersion();
      return following(read.version());
    }

    private static long following(long version) {
      return version == Long.MAX_VALUE ? version : version + 1;
    }

    @Override
    public void sending(SentWrites writes) {
      ownership.repeatIfOld();
      strays.add(writes);
    }

    @Override
    public void failed(Write write, ServerError error) {
      String index = write.target().name();
      switch (error.kind()) {
        case INVALID -> {
          refusals.computeIfAbsent(index, any -> new ArrayList<>()).add(error);
          rejections.add(
              new Rejection(
                  write,
                  "the index " + quote(index) + " refuses the document: " + error.documentFault()));
        }
        case BUSY -> putOff(write, error);
        case CONFLICT -> {
          Matcher current = CURRENT_VERSION.matcher(error.reason());
          if (current.lookingAt()) {
            versionsMet.put(write, Long.parseLong(current.group(1)));
          }
          conflicted = true;
          putOff(write, error);
        }
        case NO_INDEX -> throw IndexCache.gone(index);
        default -> throw rest.failure("write to " + quote(index), error);
      }
    }

    private void putOff(Write write, ServerError error) {
      setback = error;
      again.add(write);
    }

    @Override
    public void tooLarge(List<Write> writes, int bytes) {
      if (writes.size() > 1) {
        bulkBytes = Math.min(bulkBytes, bytes / 2);
        shrank = true;
        again.addAll(writes);
      } else {
        rejections.add(
            new Rejection(
                writes.get(0),
                "the document needs a request of %d bytes; raise the cluster's http.max_content_length"
                    .formatted(bytes)));
      }
    }
  }
}
