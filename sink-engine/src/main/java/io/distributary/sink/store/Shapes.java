package io.distributary.sink.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import org.jspecify.annotations.Nullable;

/**
 * How a target's rows are laid out, as {@link Store#shape} spells it. The field names are a stored
 * format.
 *
 * @param serving the shape in which the target is complete
 * @param since the id of the rebuild that made it so, or 0
 */
public record Shapes(
    String serving, long since, @JsonInclude(Include.NON_NULL) @Nullable Rebuild rebuild) {
  /** Those of a target that no setting has shaped. */
  public static final Shapes DEFAULT = new Shapes("", 0, null);

  /** How far a rebuild has come. */
  public enum Stage {
    REQUESTED,
    /** The store has made room for it. */
    FILLING,
    /** Every partition is complete in the new shape, so it is taking the old one's place. */
    WHOLE
  }

  /** The filling of the target in another shape. Its id is the time of the request, and rises. */
  public record Rebuild(long id, String shape, Stage stage) {}

  public String newest() {
    return rebuild == null ? serving : rebuild.shape;
  }

  /** It stays the same when a rebuild is finished, and changes when one is begun or given up. */
  public long newestId() {
    return rebuild == null ? since : rebuild.id;
  }

  public boolean reached(Stage stage) {
    return rebuild != null && rebuild.stage == stage;
  }

  /** The new rebuild takes the place of an unfinished one. */
  public Shapes rebuildingIn(String shape, long nowMs) {
    long id = Math.max(nowMs, newestId() + 1);
    return new Shapes(serving, since, new Rebuild(id, shape, Stage.REQUESTED));
  }

  public Shapes at(Stage stage) {
    return new Shapes(serving, since, new Rebuild(newestId(), newest(), stage));
  }

  public Shapes finished() {
    return new Shapes(newest(), newestId(), null);
  }

  /** The serving rows take the shape as they are. That gives up an unfinished rebuild. */
  public Shapes changedInPlace(String shape) {
    return new Shapes(shape, since, null);
  }
}
