package io.distributary.sink.testing;

import io.distributary.sink.StoreSinkConnector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;

/**
 * What every sink must do, on its real store. A store's module extends this class and says how a
 * user would look at and tamper with the copy of a table {@code shop.NAME (id, a, b)}.
 */
public abstract class SinkContract {
  private static final AtomicInteger NAMES = new AtomicInteger();

  /** This test's own table, topic and connector. */
  final String name = "contract" + NAMES.incrementAndGet();

  private final List<SinkDriver> drivers = new ArrayList<>();

  protected abstract StoreSinkConnector connector();

  /** The settings that reach the store. */
  protected abstract Map<String, String> settings();

  /** For each id, the fields that are not null, as text. Empty if the table does not exist. */
  protected abstract Map<String, Map<String, String>> rows(String table);

  /** Makes the row exactly {@code (id, a)} as an application would, creating a missing table. */
  protected abstract void writeByHand(String table, int id, String a);

  /** Drops the table or index, or flushes the Redis database. */
  protected abstract void wipe(String table);

  /** How much of a source's transaction the store shows at once. */
  protected enum Atomicity {
    ONE_ROW,
    ONE_BATCH,
    ALL
  }

  protected Atomicity atomicity() {
    return Atomicity.ONE_ROW;
  }

  /** Ends the sink's connections from the server's side, where they can hold a transaction open. */
  protected void killOpenTransactions() {}

  SinkDriver sink(Topic topic) {
    SinkDriver driver = new SinkDriver(connector(), settings(), topic);
    drivers.add(driver);
    return driver;
  }

  @AfterEach
  void stopSinks() {
    drivers.forEach(SinkDriver::close);
  }

  @Nested
  class Inputs extends InputCases {
    Inputs() {
      super(SinkContract.this);
    }
  }

  @Nested
  class Columns extends ColumnCases {
    Columns() {
      super(SinkContract.this);
    }
  }

  @Nested
  class Producers extends ProducerCases {
    Producers() {
      super(SinkContract.this);
    }
  }

  @Nested
  class SharedTargets extends SharedTargetCases {
    SharedTargets() {
      super(SinkContract.this);
    }
  }

  @Nested
  class TopicHistories extends TopicHistoryCases {
    TopicHistories() {
      super(SinkContract.this);
    }
  }

  @Nested
  class Cuts extends CutCases {
    Cuts() {
      super(SinkContract.this);
    }
  }

  @Nested
  class Datasets extends DatasetCases {
    Datasets() {
      super(SinkContract.this);
    }
  }
}
