package io.distributary.sink.store;

import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** One kind of store: its settings, and how to reach it. */
public interface StoreType {
  /** A new definition of the connection's settings and this store's own. */
  ConfigDef settings();

  /** Those of its settings that {@code table.NAME.SETTING} may override. */
  default Set<String> tableSettings() {
    return Set.of();
  }

  /**
   * What its settings say of where rows go.
   *
   * @throws io.distributary.base.SettingException for a setting that cannot be used
   */
  default RowAddressing addressing(AbstractConfig config) {
    return RowAddressing.BY_ID;
  }

  /**
   * Does no I/O on the network, so that it succeeds while the store is down.
   *
   * @throws io.distributary.base.SettingException for a setting that cannot be used
   */
  Store open(AbstractConfig config);
}
