package io.distributary.simulation;

import io.distributary.base.TimeSource;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.Changes;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.dataset.DatasetLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Capture from the modelled binlog, whose positions count its events. */
final class BinlogModel implements Capture {
  private final DatabaseModel database;
  private final ReadViewModel view;
  private final Faults faults;
  private final TimeSource time;
  private final Map<String, Integer> since = new HashMap<>();
  private Changes gathered = new Changes();
  private int position;
  private long lastMark;

  BinlogModel(DatabaseModel database, ReadViewModel view, Faults faults, TimeSource time) {
    this.view = view;
    this.database = database;
    this.faults = faults;
    this.time = time;
  }

  @Override
  public void start(Map<String, String> positions, Map<String, DatasetLayout> layouts) {
    positions.forEach(
        (dataset, saved) -> {
          boolean lost = saved == null || database.hasPurged(Integer.parseInt(saved));
          since.put(dataset, lost ? database.binlog.size() : Integer.parseInt(saved));
          if (lost) {
            gathered.doubt(dataset, "it has no position in the binlog");
          }
        });
    position = since.values().stream().min(Integer::compare).orElse(database.binlog.size());
  }

  @Override
  public void follow(Map<String, DatasetLayout> layouts) {
    since.keySet().retainAll(layouts.keySet());
    layouts.keySet().forEach(dataset -> since.putIfAbsent(dataset, position));
  }

  @Override
  public Changes take(Set<String> heldUp) {
    if (database.hasPurged(position)) {
      throw new PositionLostException("the binlog was purged");
    }
    for (; position < database.binlog.size(); position++) {
      DatabaseModel.BinlogEvent event = database.binlog.get(position);
      TableModel table = event.table();
      if (position < since.getOrDefault(table.name(), Integer.MAX_VALUE)) {
        continue;
      }
      if (event.id() == DatabaseModel.NO_KEY) {
        gathered.doubt(table.name(), "its table was truncated");
      } else {
        gathered.add(
            table.name(),
            table.layout.watches().get(0),
            List.of(Integer.toString(event.id())),
            time.nowMs());
      }
    }
    if (gathered.datasets().isEmpty() && gathered.mark() == 0) {
      return null;
    }
    view.open();
    Changes taken = gathered;
    taken.pass(Math.max(lastMark, time.nowMs()));
    gathered = new Changes();
    String reached = Integer.toString(position);
    taken.setPositions(dataset -> reached);
    return faults.call("reading the binlog", () -> taken);
  }

  @Override
  public void closeView() {
    view.close();
  }

  @Override
  public boolean takesCuts() {
    return true;
  }

  @Override
  public boolean isInViewOfCut() {
    return view.isOpen();
  }

  @Override
  public void await(long ms) throws InterruptedException {
    time.sleep(ms);
  }

  @Override
  public long mark() {
    lastMark = Math.max(lastMark + 1, time.nowMs());
    faults.run("setting a mark", () -> gathered.pass(lastMark));
    return lastMark;
  }
}
