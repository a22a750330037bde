package io.distributary.source.state;

import io.distributary.jdbc.ServerInfo;
import io.distributary.source.config.SourcePools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The server that a task reads, as the metadata remembers it. Sources of unrelated servers can
 * share a metadata server, so a row's place alone does not tell whose it is.
 *
 * @param address the host and port in {@code connection.url}
 * @param holdsMetadata whether the task found the metadata through that URL
 * @param origin what the server's own GTIDs name it by: a UUID, or on MariaDB a server id
 * @param upstream the other servers whose GTIDs it has
 */
public record SourceServer(
    String identity,
    String address,
    boolean holdsMetadata,
    boolean mariaDb,
    String origin,
    List<String> upstream) {
  private static final Pattern MARIADB_ORIGIN = Pattern.compile("-(\\d+)-");
  private static final Pattern MYSQL_ORIGIN = Pattern.compile("([0-9a-f-]{36}):");

  public static SourceServer of(SourcePools pools) {
    return pools.source().call("connect to MySQL", connection -> of(pools, connection));
  }

  /**
   * Whether another connector's row, which was written for {@code other}, is about this server's
   * tables. Metadata on the source server moves with a failover, which proves the succession.
   */
  boolean isSameAs(SourceServer other) {
    return identity.equals(other.identity) || (holdsMetadata && other.holdsMetadata);
  }

  /** Whether the connector that read {@code earlier} may go on with this server. */
  boolean succeeds(SourceServer earlier) {
    return isSameAs(earlier)
        || address.equalsIgnoreCase(earlier.address)
        || upstream.contains(earlier.origin)
        // Unrelated MariaDB servers often have the same id, so there a common one proves nothing.
        || (!mariaDb
            && (earlier.upstream.contains(origin)
                || !Collections.disjoint(upstream, earlier.upstream)));
  }

  private static SourceServer of(SourcePools pools, Connection connection) throws SQLException {
    ServerInfo server = ServerInfo.of(connection);
    boolean mariaDb = server.mariaDb();
    String originName = mariaDb ? "server_id" : "server_uuid";
    String gtidsName = mariaDb ? "gtid_binlog_state" : "gtid_executed";
    Map<String, String> variables = ServerInfo.variables(connection, originName, gtidsName);
    String origin = variables.getOrDefault(originName, "");
    return new SourceServer(
        server.identity(),
        pools.source().url().address(),
        !pools.areSeparate(),
        mariaDb,
        origin,
        (mariaDb ? MARIADB_ORIGIN : MYSQL_ORIGIN)
            .matcher(variables.getOrDefault(gtidsName, ""))
            .results()
            .map(found -> found.group(1))
            .filter(found -> !found.equals(origin))
            .distinct()
            .toList());
  }
}
