package io.distributary.source.capture.binlog;

import io.distributary.base.UnavailableException;
import io.distributary.jdbc.Sql;
import io.distributary.source.connection.ViewConnection;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** MySQL moves a GTID from {@code gtid_owned} to {@code gtid_executed} only after its commit. */
record ExecutedGtids(ViewConnection connection) implements CommitVisibility {
  @Override
  public Predicate<TransactionId> now() {
    GtidSet executed = new GtidSet(read("gtid_executed"));
    // The server turns GTIDs on only once every transaction without one has ended.
    return transaction -> transaction.gtid() == null || executed.contains(transaction.gtid());
  }

  @Override
  public BooleanSupplier ofAllLogged() {
    Set<String> unfinished = owned();
    return () -> {
      if (!unfinished.isEmpty()) {
        unfinished.retainAll(owned());
      }
      return unfinished.isEmpty();
    };
  }

  /** The server spells them {@code uuid:number#thread:number#thread}, with commas between UUIDs. */
  private Set<String> owned() {
    return Arrays.stream(read("gtid_owned").split("[:,]"))
        .filter(part -> part.contains("#"))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private String read(String variable) {
    List<String> row =
        connection
            .call(
                "read " + variable,
                open ->
                    Sql.query(
                        open,
                        "SELECT @@global.gtid_mode, @@global." + variable,
                        result -> List.of(result.getString(1), result.getString(2))))
            .get(0);
    if (!row.get(0).equals("ON")) {
      throw new UnavailableException("The server's gtid_mode is no longer ON");
    }
    return row.get(1);
  }
}
