package io.distributary.mysql.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.StatementForm;
import io.distributary.mysql.staging.StagingTable;
import io.distributary.mysql.staging.StagingTable.Outcome;
import io.distributary.mysql.table.Locations;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.template.BoundTemplate;
import io.distributary.mysql.template.Templates;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a batch's writes into groups of steps, and collects those that cannot be bound. */
final class BatchSteps {
  // What a packet holds besides the parameters.
  private static final int PACKET_HEADROOM = 64;

  private record TemplateOn(Target target, String sql) {}

  private final ReplicaConnection connection;
  private final Locations locations;
  private final Templates templates;
  private final Map<Target, Table> usable = new HashMap<>();
  private final Map<Target, String> refused = new HashMap<>();
  private final Map<Target, TableSteps> makers = new HashMap<>();
  private final Map<Target, TableSteps> datasetMakers = new HashMap<>();
  private final Map<TemplateOn, BoundTemplate> bound = new HashMap<>();
  private final Map<TableSteps, List<Write>> staged = new LinkedHashMap<>();
  private final List<WriteStep> steps = new ArrayList<>();
  private final List<Rejection> rejections = new ArrayList<>();

  BatchSteps(ReplicaConnection connection, Locations locations, Templates templates) {
    this.connection = connection;
    this.locations = locations;
    this.templates = templates;
  }

  List<Rejection> rejections() {
    return rejections;
  }

  /** The opened tables that can take their writes. */
  Map<Target, Table> tables() {
    return usable;
  }

  /** {@code table} is null if it is missing. */
  void open(Target target, @Nullable Table table) {
    if (table == null) {
      refused.put(target, Locations.missingTable(target));
      return;
    }
    try {
      table.requireHolds(target.holds());
      usable.put(target, table);
      makers.put(target, new TableSteps(table));
      datasetMakers.put(target, new TableSteps(table.forDatasets()));
    } catch (BadRecordException e) {
      refused.put(target, String.valueOf(e.getMessage()));
    }
  }

  /** Does not use the connection. Writes to staging tables wait for {@link #staged}. */
  List<List<WriteStep>> bind(List<Write> writes) {
    steps.clear();
    for (Write write : writes) {
      boolean ofDataset = write.dataset() != null && write.target().holds() == StoreKind.MYSQL;
      TableSteps maker = (ofDataset ? datasetMakers : makers).get(write.target());
      if (maker == null) {
        rejections.add(new Rejection(write, String.valueOf(refused.get(write.target()))));
      } else if (write.target().holds() != StoreKind.MYSQL) {
        staged.computeIfAbsent(maker, any -> new ArrayList<>()).add(write);
      } else {
        try {
          add(maker.before(write));
          add(stepOf(maker, write));
        } catch (BadRecordException e) {
          rejections.add(new Rejection(write, String.valueOf(e.getMessage())));
        }
      }
    }
    return StepGrouping.groups(steps, usable);
  }

  List<List<WriteStep>> staged() throws SQLException {
    steps.clear();
    for (Map.Entry<TableSteps, List<Write>> entry : staged.entrySet()) {
      stage(entry.getKey().table(), entry.getValue());
    }
    return StepGrouping.groups(steps, usable);
  }

  private @Nullable WriteStep stepOf(TableSteps maker, Write write) {
    if (!(write.entity() instanceof Entity.Template sql)) {
      return maker.of(write);
    }
    BoundTemplate template =
        bound.computeIfAbsent(
            new TemplateOn(write.target(), sql.sql()),
            on ->
                templates.bind(
                    on.sql(),
                    maker.table(),
                    connection.server(),
                    name -> locations.comesFrom(connection.server(), on.target(), name)));
    return new WriteStep(write, template.form(), template.rows(sql.params(), write.jsonNulls()));
  }

  private void stage(Table table, List<Write> writes) throws SQLException {
    StagingTable staging = new StagingTable(connection, table);
    StatementForm upsert = ActionForms.upsert(table, staging.columns());
    StatementForm delete = ActionForms.deleteByKey(table);
    staging.removeExpired(writes.size());
    for (Outcome outcome : staging.fold(writes, rejections)) {
      Write write = outcome.write();
      add(
          outcome.row() == null
              ? WriteStep.of(write, delete, new Object[] {outcome.id().getBytes(UTF_8)})
              : WriteStep.of(
                  write, upsert, outcome.row().parameters(write.target().holds(), outcome.id())));
    }
  }

  /** The server would answer an oversized packet by hanging up. */
  private void add(@Nullable WriteStep step) {
    if (step == null) {
      return;
    }
    StatementForm form = step.form();
    long largest = (long) form.head().length() + form.repeat().length() + form.tail().length();
    for (@Nullable Object[] row : step.rows()) {
      largest = Math.max(largest, WriteStep.bytes(row));
    }
    if (form.width() > StatementForm.MOST_PLACEHOLDERS) {
      reject(
          step,
          "a statement takes at most " + StatementForm.MOST_PLACEHOLDERS + " values; split it");
    } else if (largest + PACKET_HEADROOM > connection.packetBytes()) {
      reject(step, "the row is too large; raise the server's max_allowed_packet");
    } else {
      steps.add(step);
    }
  }

  private void reject(WriteStep step, String cause) {
    rejections.add(new Rejection(step.write(), cause));
  }
}
