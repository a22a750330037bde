package io.distributary.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.Config;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.SandboxException;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A store as the benchmark uses it, through its own client and no code of the connectors. */
interface BenchStore {
  TargetStore store();

  /** Our sink for it, on defaults and without its topics. */
  Config sink();

  /** One of the workload's changes, as its sink reads it. */
  default ProducerRecord<byte[], byte[]> record(
      WorkloadEncoding encoding, String topic, OrderWorkload workload, int id, int revision) {
    return encoding.record(topic, store(), workload, id, revision);
  }

  /** Leaves only the workload's empty tables. */
  void reset(OrderWorkload workload);

  boolean has(String table, int id);

  void forEachRow(String table, BiConsumer<String, JsonNode> action);

  /** Writes the rows with these ids as fast as the store can. Returns the seconds that it took. */
  double loadDirectly(OrderWorkload workload, int fromId, int toId);

  /** One request, and its reply, for what a record of this encoding does to one row. */
  void applyOne(OrderWorkload workload, WorkloadEncoding encoding, int id, int revision);

  /** Compares every field of every row with what the workload leaves. */
  default void check(OrderWorkload workload) {
    int[] revisions = workload.finalRevisions();
    BitSet found = new BitSet();
    for (String table : workload.tableNames()) {
      forEachRow(
          table,
          (text, row) -> {
            int id = Integer.parseInt(text);
            found.set(id);
            if (revisions[id] == OrderWorkload.ABSENT
                || !table.equals(workload.tableOf(id))
                || !same(workload.row(id, revisions[id]), row)) {
              throw new SandboxException(store() + " has a wrong row in " + table + ": " + row);
            }
          });
    }
    long expected =
        IntStream.of(revisions).filter(revision -> revision != OrderWorkload.ABSENT).count();
    if (found.cardinality() != expected) {
      throw new SandboxException(
          store() + " has " + found.cardinality() + " rows, not " + expected);
    }
  }

  private static boolean same(Map<String, Object> expected, JsonNode row) {
    return expected.size() == row.size()
        && expected.entrySet().stream()
            .allMatch(
                field -> {
                  String wanted = field.getValue().toString();
                  String actual = row.path(field.getKey()).asText();
                  return wanted.equals(actual)
                      || (field.getValue() instanceof Number
                          && new BigDecimal(wanted).compareTo(new BigDecimal(actual)) == 0);
                });
  }
}
