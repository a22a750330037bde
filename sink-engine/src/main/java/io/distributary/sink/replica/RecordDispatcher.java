package io.distributary.sink.replica;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.LaterVersionException;
import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.SinkConfig.HistoryLoss;
import io.distributary.sink.config.SinkConfig.SnapshotMode;
import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.lifecycle.MessageSequence.Verdict;
import io.distributary.sink.lifecycle.ReplicaPhase;
import io.distributary.sink.lifecycle.ReplicaPhase.Live;
import io.distributary.sink.lifecycle.ReplicaPhase.OfDataset;
import io.distributary.sink.lifecycle.Transition;
import io.distributary.sink.state.Position;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.StaleStateException;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out which events of {@link ReplicaPhase} a record stands for, and raises them in order. */
final class RecordDispatcher {
  private static final Logger log = LoggerFactory.getLogger(RecordDispatcher.class);

  private final EffectRunner effects;
  private final PartitionCountFence partitionCounts;
  private final InputFormat format;
  private final SnapshotMode snapshotMode;
  private final boolean acceptsLoss;

  RecordDispatcher(
      SinkConfig config,
      InputFormat format,
      EffectRunner effects,
      PartitionCountFence partitionCounts) {
    this.effects = effects;
    this.partitionCounts = partitionCounts;
    this.format = format;
    this.snapshotMode = config.snapshotMode();
    this.acceptsLoss = config.historyLoss() == HistoryLoss.CONTINUE;
  }

  void accept(Replica replica, IncomingRecord record) {
    PendingRecord pending = new PendingRecord(replica, record);
    try {
      replica.sequence.note(record.precededBy());
      Origin origin = record.origin();
      if (origin == null) {
        acceptPlain(replica, pending);
      } else {
        acceptOfDataset(replica, origin, pending);
      }
    } catch (BadRecordException e) {
      pending.reject(Objects.requireNonNull(e.getMessage()));
    } catch (RouteOpener.Rewound e) {
      return;
    } catch (BadRecords.Stop e) {
      throw e;
    } catch (LaterVersionException | ConnectException e) {
      throw stopAt(record, e);
    }
    effects.enqueue(pending);
  }

  /**
   * For a schema in a live replica's cut. The record must still be {@linkplain #accept accepted}.
   */
  void defineAhead(Replica replica, IncomingRecord schema) {
    try {
      effects.defineAhead(new PendingRecord(replica, schema));
    } catch (RouteOpener.Rewound e) {
      throw new StaleStateException("the target of " + replica.claim.partition + " was wiped");
    } catch (BadRecordException | ConnectException e) {
      throw stopAt(schema, e);
    }
  }

  private ConnectException stopAt(IncomingRecord record, RuntimeException cause) {
    effects.flushBeforeStop();
    return new ConnectException(
        "Stopped at " + record.coordinates() + ": " + cause.getMessage(), cause);
  }

  private void acceptPlain(Replica replica, PendingRecord pending) {
    IncomingRecord record = pending.decodeWith(format);
    boolean isReadable = record.failure() == null;
    if (isReadable) {
      dropUnprovenDataset(replica, pending);
    }
    raiseHistoryBreak(replica, pending);
    effects.run(replica.phase().onPlainRecord(record.offset(), isReadable), pending);
  }

  private void raiseHistoryBreak(Replica replica, PendingRecord pending) {
    Discontinuity kind = pending.record().precededBy();
    if (kind != Discontinuity.NONE && replica.state().dataset() == null) {
      effects.run(replica.phase().onHistoryBreak(kind, acceptsLoss), pending);
      log.warn("Going on at {}, though {}", pending.record().coordinates(), kind.description);
    }
  }

  private void acceptOfDataset(Replica replica, Origin origin, PendingRecord pending) {
    Dataset dataset = replica.state().dataset();
    if (dataset == null || !dataset.name().equals(origin.dataset())) {
      startDataset(replica, origin, pending);
    }
    IncomingRecord record = pending.record();
    Verdict verdict =
        replica.sequence.admit(origin, record.timestamp(), beginsLaterGeneration(replica, record));
    if (verdict == Verdict.STALE) {
      return;
    }
    if (verdict == Verdict.AFTER_GAP) {
      effects.run(replica.phase().onGap(), pending);
    }
    // Only the rows of a snapshot are left undecoded, and a live replica has no use for them.
    if (record.isUndecoded() && replica.phase() instanceof Live) {
      return;
    }
    record = pending.decodeWith(format);
    if (record.failure() instanceof BadRecordException) {
      replica.mention(keyOf(record.record()));
      effects.run(replica.phase().onData(origin, false), pending);
    } else {
      acceptMessage(replica, origin, record.readMessages().get(0), pending);
    }
  }

  private void acceptMessage(
      Replica replica, Origin origin, Message message, PendingRecord pending) {
    if (message.identity() != null) {
      requireIdentity(replica, message.identity());
    }
    ReplicaPhase phase = replica.phase();
    Transition transition;
    if (message.entity() instanceof Entity.SnapshotBegin begin) {
      long offset = pending.record().offset();
      transition =
          phase.onSnapshotBegin(origin.snapshot(), begin.generation(), offset, snapshotMode);
      if (!transition.effects().isEmpty() && !partitionCounts.admit(replica, begin)) {
        transition = phase.onGap();
      }
    } else if (message.entity() instanceof Entity.Heartbeat heartbeat) {
      replica.mentionWithheld(message.withheld());
      effects.noteHeartbeat(pending, pending.record().headers().servedWait());
      transition = phase.onHeartbeat(heartbeat.generation());
    } else if (message.action() == Action.SNAPSHOT_END) {
      transition = phase.onSnapshotEnd(origin.snapshot());
    } else {
      replica.mention(message.location().rowId());
      boolean isSchema = message.action() == Action.SCHEMA;
      transition =
          replica.isUnserved(pending.record())
              ? phase.onUnservedData(origin, isSchema)
              : phase.onData(origin, isSchema);
    }
    effects.run(transition, pending);
    if (message.action() == Action.SNAPSHOT_END) {
      effects.snapshotEnded(replica, origin.snapshot());
    }
  }

  /** For a message of another dataset than the one that the replica follows, if it follows any. */
  private void startDataset(Replica replica, Origin origin, PendingRecord pending) {
    dropUnprovenDataset(replica, pending);
    Dataset followed = replica.state().dataset();
    if (followed != null) {
      throw new BadRecordException(
          "the topic holds the dataset %s, and this message is of %s. If the topic now holds that"
                  .formatted(
                      BadRecordException.quote(followed.name()),
                      BadRecordException.quote(origin.dataset()))
              + " one, reset this connector's offsets");
    }
    Transition transition = replica.phase().onDatasetMessage(pending.record().precededBy());
    if (!(transition.next() instanceof OfDataset)) {
      raiseHistoryBreak(replica, pending);
    }
    effects.run(transition, pending);
    replica.follow(new Dataset(origin.dataset(), 0, ""));
  }

  /** A topic holds a dataset for certain once a snapshot has begun or messages come in order. */
  private void dropUnprovenDataset(Replica replica, PendingRecord pending) {
    Dataset dataset = replica.state().dataset();
    if (dataset != null && dataset.partitions() == 0 && !replica.sequence.hasRun()) {
      effects.run(replica.phase().onFalseStart(), pending);
      replica.follow(null);
      replica.sequence.restart();
    }
  }

  /** Rows carry no identity, so going on past this message would apply the other dataset's. */
  private void requireIdentity(Replica replica, String identity) {
    Dataset dataset = replica.dataset();
    boolean hasRows = dataset.partitions() > 0;
    if (hasRows && dataset.identity() != null && !dataset.identity().equals(identity)) {
      throw new ConnectException(
          "the topic now has messages of another source's dataset than the one that this replica"
              + " copies. Stop that source, and move past its records with Connect's offsets API."
              + " To make the target a copy of it instead, reset this connector's offsets");
    }
    if (!identity.equals(dataset.identity())) {
      replica.follow(dataset.withIdentity(identity));
      effects.openSoleTarget(replica);
    }
  }

  private static boolean beginsLaterGeneration(Replica replica, IncomingRecord record) {
    List<Message> messages = record.messages();
    return messages != null
        && messages.get(0).entity() instanceof Entity.SnapshotBegin begin
        && replica.phase() instanceof OfDataset phase
        && phase.generation() != Position.UNKNOWN
        && begin.generation() > phase.generation();
  }

  /** A dataset's record has its row's id as its key. */
  private static @Nullable String keyOf(SinkRecord record) {
    if (record.key() instanceof byte[] key) {
      return new String(key, UTF_8);
    }
    return record.key() instanceof String key ? key : null;
  }
}
