package io.distributary.redis.layout;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.redis.config.RowSettings;
import io.distributary.redis.layout.TemplateLayout.Ids;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where and as what each target's rows are kept. */
public final class TargetLayouts {
  private final PerTable<RowSettings> tables;
  private final Ids idsOfTables;
  private final Map<Target, RowFormat> resolved = new HashMap<>();
  private final Map<Target, RowFormat> former = new HashMap<>();
  private final SharedKeyCheck sharedKeys = new SharedKeyCheck();
  private @Nullable Target lastTarget;
  private @Nullable RowFormat last;

  /** {@code idsAreGiven} is for an input whose ids are its records' keys. */
  public TargetLayouts(PerTable<RowSettings> tables, boolean idsAreGiven) {
    this.tables = tables;
    this.idsOfTables = idsAreGiven ? Ids.GIVEN : Ids.CANONICAL;
  }

  /** Gives the target the settings of a location that lands there. */
  public void add(Location location, Target target) {
    RowSettings settings = tables.of(SourceLocation.of(location));
    RowFormat format = new RowFormat(layoutOf(target), settings);
    String misfit = target.holds() == StoreKind.ES ? format.layout().misfit(List.of("id")) : null;
    if (misfit != null) {
      throw new BadRecordException("a document's key is its id, so redis.key takes only ${key.id}");
    }
    if (!target.name().isEmpty()) {
      sharedKeys.add(target.name(), format.layout(), settings);
    }
    RowFormat known = resolved.putIfAbsent(target, format);
    if (known != null && !known.writesAs(format)) {
      throw settings.refusal(
          RowSettings.VALUE_FORMAT,
          "the tables that share " + target + " must have the same format, score and expiry");
    }
    lastTarget = null;
  }

  public void forgetAllBut(Set<Target> inUse) {
    resolved.keySet().retainAll(inUse);
    former.clear();
    sharedKeys.retain(inUse.stream().map(Target::name).collect(Collectors.toSet()));
    lastTarget = null;
  }

  /** A target that no location lands on is a former one, whose rows are only removed. */
  @SuppressWarnings("ReferenceEquality") // The writes of a batch mostly share one instance.
  public RowFormat of(Target target) {
    if (target != lastTarget || last == null) {
      RowFormat known = resolved.get(target);
      last =
          known != null
              ? known
              : former.computeIfAbsent(
                  target, its -> new RowFormat(layoutOf(its), tables.of("", "")));
      lastTarget = target;
    }
    return last;
  }

  private KeyLayout layoutOf(Target target) {
    if (TemplateLayout.isSpeltBy(target.name())) {
      return new TemplateLayout(
          target.name(), target.holds() == StoreKind.ES ? Ids.PLAIN : idsOfTables);
    }
    return new KeyLayout.Prefixed(target.name().isEmpty() ? "" : target.name() + ":");
  }
}
