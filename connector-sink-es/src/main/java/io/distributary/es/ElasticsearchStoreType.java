package io.distributary.es;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.es.client.ClusterSettings;
import io.distributary.es.client.Rest;
import io.distributary.es.index.IndexLayout;
import io.distributary.protocol.Location;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.StoreType;
import io.distributary.sink.store.Target;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Elasticsearch, as the sink engine sees it. */
public final class ElasticsearchStoreType implements StoreType {
  @Override
  public ConfigDef settings() {
    return IndexLayout.define(ClusterSettings.define());
  }

  @Override
  public Set<String> tableSettings() {
    return IndexLayout.define(new ConfigDef()).names();
  }

  @Override
  public RowAddressing addressing(AbstractConfig config) {
    PerTable<IndexLayout> layouts = IndexLayout.perTable(config);
    return new RowAddressing() {
      @Override
      public void requireAddressable(Location location, Target target, List<String> key) {
        SourceLocation source = SourceLocation.of(location);
        for (String column : layouts.of(source).routingColumns()) {
          if (key.stream().noneMatch(column::equalsIgnoreCase)) {
            throw new SettingException(
                IndexLayout.ROUTING,
                "names the column %s, and the key of %s is %s. A delete carries only the key, so add the column to the source's dataset.NAME.key"
                    .formatted(quote(column), source, key));
          }
        }
      }
    };
  }

  @Override
  public Store open(AbstractConfig config) {
    return openStore(config);
  }

  static ElasticsearchStore openStore(AbstractConfig config) {
    return new ElasticsearchStore(
        new Rest(ClusterSettings.from(config)), IndexLayout.perTable(config), TimeSource.SYSTEM);
  }
}
