package io.distributary.sink.store;

import io.distributary.protocol.Location;
import java.util.List;

/** What a store's own settings say of where and how a table's rows are kept. It does no I/O. */
public interface RowAddressing {
  /** For a store that keeps each row under its id, in the target of {@code target.format}. */
  RowAddressing BY_ID = new RowAddressing() {};

  /**
   * The name for {@link Store#resolve}.
   *
   * @param name what {@code target.format} makes of the location
   */
  default String targetName(Location location, String name, String topic) {
    return name;
  }

  /**
   * Throws a {@link io.distributary.base.SettingException} unless rows with these key columns each
   * get an address of their own in the target.
   */
  default void requireAddressable(Location location, Target target, List<String> key) {}

  /** Whether a table that has moved to the target must leave no rows in its former one. */
  default boolean supersedes(Target target, Target former) {
    return false;
  }

  /**
   * The form of the location's rows in their target. It is stored, and rows are written again when
   * it changes. A target whose form was never stored is taken to have this one.
   */
  default String form(Location location) {
    return "";
  }

  /** As {@link #form}, for settings that were at their defaults wherever nothing is stored. */
  default String options(Location location) {
    return "";
  }
}
