package io.distributary.simulation;

import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.Write;
import java.util.List;

/** As MySQL: the comparisons, the rows and the state share a transaction. */
final class AtomicStoreClient extends StoreClientModel {
  AtomicStoreClient(StoreModel store, Models models) {
    super(store, models);
  }

  @Override
  public boolean writesAtomically() {
    return true;
  }

  @Override
  public void write(List<Write> writes, List<StateChange> changes) {
    faults.run(
        "a transaction",
        () -> {
          requireAsExpected(changes);
          if (!writes.isEmpty()) {
            requireSameTable();
          }
          writes.forEach(store::apply);
          changes.stream().filter(change -> !change.onlyCompares()).forEach(store::save);
          store.endTransaction();
        });
  }
}
