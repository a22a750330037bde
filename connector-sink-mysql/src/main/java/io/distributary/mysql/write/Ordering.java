package io.distributary.mysql.write;

import io.distributary.mysql.session.Form;
import io.distributary.mysql.table.Table;
import io.distributary.sink.store.Runs;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Brings steps of one form together, as far as nobody could tell that they were moved. */
final class Ordering {
  private final Map<Target, Table> tables;
  private final List<List<Step>> groups = new ArrayList<>();

  private Ordering(Map<Target, Table> tables) {
    this.tables = tables;
  }

  /** Groups to send in turn, each fit for {@link Sender#send}. */
  static List<List<Step>> groups(List<Step> steps, Map<Target, Table> tables) {
    Ordering ordering = new Ordering(tables);
    if (tables.size() > 1 && tables.values().stream().noneMatch(Table::reachesOtherTables)) {
      groupBy(steps, step -> step.write().target()).forEach(ordering::arrange);
    } else if (!steps.isEmpty()) {
      ordering.arrange(steps);
    }
    return ordering.groups;
  }

  private void arrange(List<Step> steps) {
    Form first = steps.get(0).form();
    if (steps.stream().allMatch(step -> step.form().equals(first))) {
      steps.forEach(this::append);
      return;
    }
    int from = 0;
    for (List<Write> run : Runs.of(steps.stream().map(Step::write).toList(), this::isMovable)) {
      groupBy(steps.subList(from, from + run.size()), Step::form)
          .forEach(alike -> alike.forEach(this::append));
      from += run.size();
    }
  }

  private boolean isMovable(Write write) {
    Table table = Objects.requireNonNull(tables.get(write.target()));
    // A dataset spells each key in one way, and its writes pass no foreign-key check.
    return write.dataset() == null
        ? table.hasIndependentRows() && table.key().hasOneSpelling()
        : !table.mayHaveTriggers() && !table.rowsCanCollide();
  }

  private void append(Step step) {
    if (groups.isEmpty() || !goTogether(groups.get(groups.size() - 1).get(0), step)) {
      groups.add(new ArrayList<>());
    }
    groups.get(groups.size() - 1).add(step);
  }

  private static boolean goTogether(Step one, Step other) {
    return one.form().equals(other.form())
        && (one.write().dataset() == null) == (other.write().dataset() == null);
  }

  private static Collection<List<Step>> groupBy(List<Step> steps, Function<Step, Object> key) {
    Map<Object, List<Step>> groups = new LinkedHashMap<>();
    for (Step step : steps) {
      groups.computeIfAbsent(key.apply(step), any -> new ArrayList<>()).add(step);
    }
    return groups.values();
  }
}
