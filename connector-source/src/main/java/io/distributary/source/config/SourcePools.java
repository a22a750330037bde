package io.distributary.source.config;

import io.distributary.jdbc.MySqlPool;
import java.util.Map;

/** Connections to the source server and to the metadata. By default the two are one pool. */
public record SourcePools(MySqlPool source, MySqlPool metadata) implements AutoCloseable {
  /** A save counts the rows that it matched, and the database may not exist yet. */
  private static final Map<String, String> METADATA_OPTIONS =
      Map.of("useAffectedRows", "false", "dbname", "");

  /** {@code size} is that of the source server's pool. */
  public static SourcePools open(SourceConfig config, int size) {
    MySqlPool source = config.pool(size);
    return new SourcePools(
        source,
        MetadataConnection.of(config)
            .map(settings -> new MySqlPool(settings, "metadata", 1, METADATA_OPTIONS))
            .orElse(source));
  }

  /** Whether {@code metadata.connection.*} is set. It may still lead to the source server. */
  public boolean areSeparate() {
    return !source.equals(metadata);
  }

  @Override
  public void close() {
    source.close();
    metadata.close();
  }
}
