package io.distributary.es.document;

import io.distributary.es.client.Bulk;
import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.Reply;
import io.distributary.es.client.Rest;
import io.distributary.es.client.ServerError;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Sends writes to different documents in bulks of bounded size, several at a time. */
final class BulkPipeline implements AutoCloseable {
  /** Hears what is about to be sent, and what did not go in. */
  interface Listener {
    /** May throw, and then the bulk is not sent. */
    void sending(SentWrites writes);

    void failed(Write write, ServerError error);

    /** The request that held these had more bytes than the server takes. */
    void tooLarge(List<Write> writes, int bytes);
  }

  private record InFlight(Bulk bulk, SentWrites sent, Rest.Call call) {}

  private static final int BYTES_OF_AN_ACTION = 100;
  // Six bulks of one size keep two threads of the server equally busy, and also three.
  private static final int BULKS_A_WAVE = 6;
  private static final int FEWEST_WRITES = 500;

  private final Rest rest;
  private final Listener listener;
  private final int bulkBytes;
  private final int mostInFlight;
  private final int writesPerBulk;
  private final Deque<InFlight> inFlight = new ArrayDeque<>();
  private @Nullable Bulk bulk;
  private List<Write> writes = new ArrayList<>();
  private LongStream.Builder versions = LongStream.builder();
  private int writesToCome;

  BulkPipeline(
      Rest rest, Listener listener, int bulkBytes, int mostInFlight, List<Write> expected) {
    this.rest = rest;
    this.listener = listener;
    this.bulkBytes = bulkBytes;
    this.mostInFlight = mostInFlight;
    this.writesToCome = expected.size();
    long bytes = 0;
    for (Write write : expected) {
      bytes += BYTES_OF_AN_ACTION + (write.entity() instanceof Row row ? row.json().length() : 0);
    }
    long bulks = BULKS_A_WAVE * (bytes / BULKS_A_WAVE / bulkBytes + 1);
    this.writesPerBulk = (int) Math.max(FEWEST_WRITES, expected.size() / bulks + 1);
  }

  /** With no source, the document is deleted. */
  void add(
      Write write,
      DocumentAddress address,
      long version,
      @Nullable Value source,
      @Nullable String pipeline) {
    int bytes = BYTES_OF_AN_ACTION + (source == null ? 0 : source.length());
    if (bulk != null && (writes.size() == writesPerBulk || bulk.length() + bytes > bulkBytes)) {
      send();
    }
    if (bulk == null) {
      int expected =
          (int)
              Math.max(
                  bytes, Math.min(bulkBytes, (long) bytes * Math.min(writesToCome, writesPerBulk)));
      bulk = new Bulk(address.index(), expected + 4 * BYTES_OF_AN_ACTION);
    }
    bulk.addVersioned(address, version, source, pipeline);
    writes.add(write);
    versions.add(version);
    writesToCome--;
  }

  /** Returns once the listener has heard all that it will. */
  void finish() {
    send();
    while (!inFlight.isEmpty()) {
      awaitOldest();
    }
  }

  @Override
  public void close() {
    inFlight.forEach(request -> request.call().cancel());
  }

  private void send() {
    Bulk full = bulk;
    if (full == null) {
      return;
    }
    if (inFlight.size() == mostInFlight) {
      awaitOldest();
    }
    SentWrites sent = new SentWrites(writes, versions.build().toArray());
    listener.sending(sent);
    inFlight.add(new InFlight(full, sent, full.send(rest)));
    bulk = null;
    writes = new ArrayList<>();
    versions = LongStream.builder();
  }

  private void awaitOldest() {
    InFlight request = inFlight.remove();
    List<Write> sent = request.sent().writes();
    Reply reply = request.call().await();
    if (reply.isOk()) {
      List<Bulk.Outcome> outcomes = request.bulk().outcomes(reply);
      request.sent().answered(outcomes);
      for (int i = 0; i < outcomes.size(); i++) {
        ServerError error = outcomes.get(i).error();
        if (error != null) {
          listener.failed(sent.get(i), error);
        }
      }
    } else if (reply.isTooLarge()) {
      listener.tooLarge(sent, request.bulk().length());
    } else {
      ServerError error = reply.error();
      if (error.kind() != ServerError.Kind.BUSY) {
        throw rest.failure("write documents", error);
      }
      sent.forEach(write -> listener.failed(write, error));
    }
  }
}
