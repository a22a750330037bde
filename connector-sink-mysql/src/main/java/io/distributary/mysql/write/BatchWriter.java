package io.distributary.mysql.write;

import static io.distributary.mysql.table.Locations.tableOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.Form;
import io.distributary.mysql.session.Link;
import io.distributary.mysql.staging.StagingTable;
import io.distributary.mysql.staging.StagingTable.Outcome;
import io.distributary.mysql.state.Identities;
import io.distributary.mysql.state.Identities.Use;
import io.distributary.mysql.state.Identities.Visit;
import io.distributary.mysql.table.Locations;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.table.Tables;
import io.distributary.mysql.template.BoundTemplate;
import io.distributary.mysql.template.Templates;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.RejectedWritesException;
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

/** Applies a batch's writes within the caller's transaction. */
public final class BatchWriter {
  // What a packet holds besides the parameters.
  private static final int PACKET_HEADROOM = 64;

  private final Locations locations;
  private final Tables tables;
  private final Identities identities;
  private final Templates templates = new Templates();

  public BatchWriter(Locations locations, Tables tables, Identities identities) {
    this.locations = locations;
    this.tables = tables;
    this.identities = identities;
  }

  /** What the writes do to each of their targets. */
  public static Map<Target, Use> uses(List<Write> writes) {
    Map<Target, Use> uses = new LinkedHashMap<>();
    Write last = null;
    for (Write write : writes) {
      if (last == null
          || last.action() != write.action()
          || !last.target().equals(write.target())) {
        boolean removes =
            write.action() == Action.DELETE
                || write.action() == Action.SQL
                || write.target().holds() != StoreKind.MYSQL;
        uses.merge(
            write.target(),
            new Use(write.dataset() != null, removes),
            (old, now) -> new Use(now.byDataset(), old.mayRemoveRows() || now.mayRemoveRows()));
      }
      last = write;
    }
    return uses;
  }

  /**
   * Throws RejectedWritesException, and the caller rolls back. Writes that can be judged without
   * the server are all reported before any is sent, which saves sending the batch twice.
   */
  public void write(Link link, List<Write> writes, Map<Target, Use> uses) throws SQLException {
    Map<TableName, Use> byName = new LinkedHashMap<>();
    uses.forEach((target, use) -> byName.put(tableOf(target), use));
    Visit visit = identities.enter(link, List.copyOf(byName.keySet()));
    Batch batch = new Batch(link);
    for (Target target : uses.keySet()) {
      batch.open(target, visit);
    }
    batch.bind(writes);
    rejectIfAny(batch.rejections);
    List<List<Step>> groups = Ordering.groups(batch.steps, batch.usable);
    Sender sender =
        new Sender(
            link, (int) groups.stream().map(group -> group.get(0).form()).distinct().count());
    for (List<Step> group : groups) {
      sender.send(group);
    }
    rejectIfAny(sender.rejections());
    identities.leave(link, visit, byName);
  }

  private static void rejectIfAny(List<Rejection> rejections) {
    if (!rejections.isEmpty()) {
      throw new RejectedWritesException(rejections);
    }
  }

  private record TemplateOn(Target target, String sql) {}

  /** One batch on its way from writes to steps. */
  private final class Batch {
    private final Link link;
    private final Map<Target, Table> usable = new HashMap<>();
    private final Map<Target, String> refused = new HashMap<>();
    private final Map<Target, TableSteps> makers = new HashMap<>();
    private final Map<TemplateOn, BoundTemplate> bound = new HashMap<>();
    private final List<Step> steps = new ArrayList<>();
    private final List<Rejection> rejections = new ArrayList<>();

    Batch(Link link) {
      this.link = link;
    }

    void open(Target target, Visit visit) throws SQLException {
      TableName name = tableOf(target);
      Table table = visit.found(name) ? tables.current(link, name).orElse(null) : null;
      if (table == null) {
        refused.put(target, name + " does not exist; create it, or send a schema message first");
        return;
      }
      try {
        table.requireHolds(target.holds());
        usable.put(target, table);
        makers.put(target, new TableSteps(table));
      } catch (BadRecordException e) {
        refused.put(target, String.valueOf(e.getMessage()));
      }
    }

    void bind(List<Write> writes) throws SQLException {
      Map<TableSteps, List<Write>> staged = new LinkedHashMap<>();
      for (Write write : writes) {
        TableSteps maker = makers.get(write.target());
        if (maker == null) {
          rejections.add(new Rejection(write, String.valueOf(refused.get(write.target()))));
        } else if (write.target().holds() != StoreKind.MYSQL) {
          staged.computeIfAbsent(maker, any -> new ArrayList<>()).add(write);
        } else {
          try {
            add(stepOf(maker, write));
          } catch (BadRecordException e) {
            rejections.add(new Rejection(write, String.valueOf(e.getMessage())));
          }
        }
      }
      for (Map.Entry<TableSteps, List<Write>> entry : staged.entrySet()) {
        stage(entry.getKey().table(), entry.getValue());
      }
    }

    private @Nullable Step stepOf(TableSteps maker, Write write) {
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
                      name -> locations.comesFrom(link.server(), on.target(), name)));
      return new Step(write, template.form(), template.rows(sql.params(), write.jsonNulls()), null);
    }

    private void stage(Table table, List<Write> writes) throws SQLException {
      StagingTable staging = new StagingTable(link, table);
      Form upsert = Forms.upsert(table, staging.columns());
      Form delete = Forms.deleteByKey(table);
      staging.removeExpired(writes.size());
      for (Outcome outcome : staging.fold(writes, rejections)) {
        Write write = outcome.write();
        add(
            outcome.row() == null
                ? Step.of(write, delete, new Object[] {outcome.id().getBytes(UTF_8)})
                : Step.of(
                    write, upsert, outcome.row().parameters(write.target().holds(), outcome.id())));
      }
    }

    /** The server would answer an oversized packet by hanging up. */
    private void add(@Nullable Step step) {
      if (step == null) {
        return;
      }
      Form form = step.form();
      long largest = (long) form.head().length() + form.repeat().length() + form.tail().length();
      for (@Nullable Object[] row : step.rows()) {
        largest = Math.max(largest, Step.bytes(row));
      }
      if (form.width() > Form.MOST_PLACEHOLDERS) {
        reject(step, "a statement takes at most " + Form.MOST_PLACEHOLDERS + " values; split it");
      } else if (largest + PACKET_HEADROOM > link.packetBytes()) {
        reject(step, "the row is too large; raise the server's max_allowed_packet");
      } else {
        steps.add(step);
      }
    }

    private void reject(Step step, String cause) {
      rejections.add(new Rejection(step.write(), cause));
    }
  }
}
