package io.distributary.sink.state;

import io.distributary.protocol.CutMark;

/** Why a partition's rows may be in no state that the source had. The names are a stored format. */
public enum Inconsistency {
  UNMARKED("its topic marks no transactions, as only a source with capture=binlog does"),
  STORE("the store has no transaction across rows, as Elasticsearch and a Redis Cluster have none"),
  SNAPSHOT("it is being built or repaired"),
  REJECTED("a record was rejected"),
  STALE("its target has rows that may be stale"),
  CATCHING_UP("it has not caught up with the other topics"),
  SILENT("its topic has brought nothing for 5 s, so the others went on without it"),
  LARGE("a transaction is too large for the store to take at once"),
  DOUBT("the source cannot name all its changed rows, and owes a snapshot"),
  STUCK("the source has not read its table for 5 s, so the others went on without it"),
  WITHHELD("the source withholds some of its rows"),
  ENGINE("one of its tables has no transactions"),
  BACKLOG("the source does not gain on the changes");

  public final String description;

  Inconsistency(String description) {
    this.description = description;
  }

  public static Inconsistency of(CutMark.Flaw flaw) {
    return valueOf(flaw.name());
  }
}
