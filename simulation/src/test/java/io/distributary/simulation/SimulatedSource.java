package io.distributary.simulation;

import io.distributary.base.UnavailableException;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.table.ChangeTable;
import io.distributary.source.capture.table.TableCapture;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.RecordSender;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicReader;
import io.distributary.source.publish.AssignedDatasets;
import io.distributary.source.publish.DatasetMetrics;
import io.distributary.source.publish.DatasetServer;
import io.distributary.source.publish.SourceClients;
import io.distributary.source.publish.SourceSession;
import io.distributary.source.state.FencedException;
import io.distributary.source.state.MetadataStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** A source task: the real session, on the models. */
final class SimulatedSource extends SimulatedTask<TableModel>
    implements SourceClients, DatasetServer, AssignedDatasets {
  private static final int CAPTURE_INTERVAL_MS = 25;
  private static final int STEPS_A_TURN = 3;

  private final Models models;
  private final SourceConfig config;
  private final int rowsARead;
  private final ReadViewModel view;
  private final Deque<Runnable> backgroundReads = new ArrayDeque<>();

  private List<TableModel> assignment = List.of();
  private SourceSession session;
  private ProducerModel producer;

  SimulatedSource(String name, Models models, SourceConfig config) {
    super(name);
    this.models = models;
    this.config = config;
    this.view = new ReadViewModel(models);
    this.rowsARead = models.random().nextInt(2, 6);
  }

  @Override
  void work(List<TableModel> tables) throws InterruptedException {
    try {
      if (session == null) {
        assignment = tables;
        session = new SourceSession(config, this, this, models.time());
      }
      for (int steps = models.random().nextInt(STEPS_A_TURN); steps >= 0; steps--) {
        session.step();
        if (!backgroundReads.isEmpty() && models.random().nextBoolean()) {
          backgroundReads.remove().run();
        }
      }
    } catch (UnavailableException | FencedException e) {
      kill();
    }
  }

  @Override
  void stop() {
    try {
      if (session != null) {
        session.finish();
      }
    } catch (UnavailableException | FencedException e) {
      models.trace().accept("the last progress is not saved");
    } finally {
      kill();
    }
  }

  @Override
  void kill() {
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
    producer = null;
    session = null;
    view.close();
    backgroundReads.clear();
  }

  /**
   * A listing may miss a table, as if it had been renamed for a while. So datasets join and leave.
   */
  @Override
  public List<DatasetSpec> list() {
    return models
        .faults()
        .call(
            "listing the tables",
            () ->
                assignment.stream()
                    .filter(table -> !models.faults().oftenHappens())
                    .map(table -> table.spec)
                    .toList());
  }

  @Override
  public boolean canChange() {
    return true;
  }

  @Override
  public DatasetMetrics metricsOf(String dataset) {
    return new DatasetMetrics(() -> 0, models.time());
  }

  @Override
  public void keepMetricsOf(Set<String> datasets) {}

  /** It waits for no other task, which is the worst case. */
  @Override
  public List<String> claimable(List<String> datasets, int assigned) {
    return datasets;
  }

  @Override
  public void claimed(List<String> datasets) {}

  @Override
  public Executor joining() {
    return backgroundReads::add;
  }

  @Override
  public MetadataStore metadata() {
    return models.metadata();
  }

  @Override
  public TopicReader topicReader() {
    return new TopicClientsModel(models.kafka(), models.faults());
  }

  @Override
  public DatasetServer connectToDatabase() {
    return this;
  }

  @Override
  public TopicAdmin openTopicAdmin() {
    return new TopicClientsModel(models.kafka(), models.faults());
  }

  @Override
  public RecordSender openSender() {
    producer = new ProducerModel(models.kafka(), models.faults(), models.random());
    return producer;
  }

  @Override
  public String serverIdentity() {
    return "server";
  }

  @Override
  public void requireSameServer() {
    models.faults().mayInterrupt("identifying the server");
  }

  @Override
  public DatasetServer.Resolution resolve(DatasetSpec dataset) {
    TableModel table = models.database().tables.get(dataset.name());
    return new DatasetServer.Resolved(
        table.reader(models.faults(), rowsARead, () -> view.rowsOf(table)),
        table.reader(models.faults(), rowsARead, () -> table.rows));
  }

  /** Such a read runs at a later turn of this task, and its result waits for one more. */
  @Override
  public Executor background() {
    return backgroundReads::add;
  }

  @Override
  public boolean isCurrent(DatasetSpec dataset, DatasetLayout layout) {
    return true;
  }

  @Override
  public Capture newCapture(Collection<DatasetSpec> datasets) {
    if (config.capture() == SourceConfig.CaptureMode.BINLOG) {
      return new BinlogModel(models.database(), view, models.faults(), models.time());
    }

    ChangeTable table = new ChangeTableModel(models.database(), models.metadata(), models.faults());
    return new TableCapture(table, models.metadata(), models.time(), CAPTURE_INTERVAL_MS);
  }
}
