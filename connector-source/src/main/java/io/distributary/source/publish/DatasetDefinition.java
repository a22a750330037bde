package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.jdbc.Column;
import io.distributary.protocol.Message;
import io.distributary.source.catalog.MissingTableException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.state.ColumnSplit;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A dataset's layout and its readers, kept in step with DDL. */
final class DatasetDefinition {
  private static final Logger log = LoggerFactory.getLogger(DatasetDefinition.class);

  private final DatasetSpec spec;
  private final DatasetProgress progress;
  private final DatasetServer database;
  private final List<String> exclusions;
  private final Function<Message, @Nullable ConnectException> schemaRefusal;
  private @Nullable ConnectException failure;
  private DatasetServer.@Nullable Resolved readers;
  private @Nullable ConnectException fault;

  DatasetDefinition(
      DatasetSpec spec,
      DatasetProgress progress,
      DatasetServer database,
      List<String> exclusions,
      Function<Message, @Nullable ConnectException> schemaRefusal) {
    this.schemaRefusal = schemaRefusal;
    this.spec = spec;
    this.progress = progress;
    this.database = database;
    this.exclusions = exclusions;
  }

  /** Null while a table is missing or unusable. */
  DatasetServer.@Nullable Resolved readers() {
    return readers;
  }

  @Nullable DatasetLayout layout() {
    return readers == null ? null : readers.reader().layout();
  }

  /** Why the dataset is unusable, unless it only waits for a table. */
  @Nullable ConnectException fault() {
    return fault;
  }

  /** The next {@link #refresh} makes the dataset wait, and a later one tries it again. */
  void noteFailure(ConnectException cause) {
    failure = cause;
  }

  /**
   * Describes the dataset anew if DDL has changed it.
   *
   * @throws ReadDeferredException if it keeps a layout that it could not check
   */
  void refresh() {
    if (failure != null) {
      waitBecauseOf(failure);
      failure = null;
      return;
    }
    DatasetLayout layout = layout();
    DatasetServer.Resolution resolution;
    try {
      if (layout != null && database.isCurrent(spec, layout)) {
        return;
      }
      resolution = database.resolve(spec);
    } catch (ReadDeferredException e) {
      if (layout != null) {
        throw e;
      }
      // Waiting costs a snapshot, which a connection that was merely cut must not.
      if (e.hindrance() == ReadDeferredException.Hindrance.OTHER
          && progress.doubtReason() == null) {
        throw new UnavailableException(String.valueOf(e.getMessage()));
      }
      waitBecauseOf(String.valueOf(e.getMessage()), null);
      return;
    }
    if (resolution instanceof DatasetServer.Resolved readable) {
      readWith(readable);
    } else if (resolution instanceof DatasetServer.Unusable unreadable) {
      waitBecauseOf(unreadable.cause());
    }
  }

  private void readWith(DatasetServer.Resolved resolved) {
    DatasetLayout layout = resolved.reader().layout();
    ConnectException refusal = schemaRefusal.apply(layout.format().schema());
    if (refusal != null) {
      waitBecauseOf(refusal);
      return;
    }
    ColumnSplit split = columnsOf(layout);
    String renamed = progress.exclusionRenamedIn(split);
    if (renamed != null) {
      waitBecauseOf(
          new SettingException(
              SourceConfig.COLUMNS_EXCLUDE,
              "the excluded column %s of %s is gone and a new one has come, which may be the same under another name; update the setting"
                  .formatted(renamed, spec.table())));
      return;
    }
    fault = null;
    readers = resolved;
    progress.becameReadable(layout, split);
  }

  /** The setting does not apply to a view, whose query says what it publishes. */
  private ColumnSplit columnsOf(DatasetLayout layout) {
    List<String> published =
        layout.parts().stream()
            .flatMap(part -> Column.names(part.format().columns()).stream())
            .distinct()
            .toList();
    List<String> excluded =
        exclusions.isEmpty() || spec.view() != null
            ? List.of()
            : layout.parts().stream()
                .flatMap(part -> Column.names(part.root().columns()).stream())
                .distinct()
                .filter(name -> !published.contains(name))
                .toList();
    return new ColumnSplit(exclusions, excluded, published);
  }

  private void waitBecauseOf(ConnectException cause) {
    waitBecauseOf(
        String.valueOf(cause.getMessage()), cause instanceof MissingTableException ? null : cause);
  }

  private void waitBecauseOf(String problem, @Nullable ConnectException lasting) {
    if (!problem.equals(progress.problem())) {
      log.error("Dataset {} waits, and its copies stay as they are: {}", spec.name(), problem);
    }
    readers = null;
    fault = lasting;
    progress.becameUnreadable(problem);
  }
}
