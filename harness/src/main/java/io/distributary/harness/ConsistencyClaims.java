package io.distributary.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a sink's stored state says of its copy, read as the manual tells an application to. */
public record ConsistencyClaims(List<JsonNode> partitions) {
  public static final String REDIS_HASH = "_distributary:state";

  /** Takes the documents of one connector's partitions, as MySQL or Redis holds them. */
  public static ConsistencyClaims in(Collection<String> documents) {
    return new ConsistencyClaims(
        documents.stream()
            .map(text -> StoredRows.json(text.substring(text.indexOf('{'))).path("state"))
            .toList());
  }

  /** Selects the documents from the copy's database. */
  public static String sqlFor(String connector) {
    return "FROM _distributary_state WHERE kind='REPLICA' AND LOCATE('partition/"
        + connector
        + "/', id)=1";
  }

  /** What the fields of {@link #REDIS_HASH} that hold the documents start with. */
  public static String fieldPrefixOf(String connector) {
    return "state:partition/" + connector + "/";
  }

  /** Whether all partitions of these datasets have one consistency group. */
  public boolean cover(Collection<String> datasets) {
    Set<Long> groups = new HashSet<>();
    for (String dataset : datasets) {
      List<JsonNode> its =
          partitions.stream()
              .filter(state -> state.at("/dataset/name").asText().equals(dataset))
              .toList();
      if (its.isEmpty() || its.size() < its.get(0).at("/dataset/partitions").asInt()) {
        return false;
      }
      its.forEach(state -> groups.add(state.at("/consistency/group").asLong()));
    }
    return groups.size() == 1 && !groups.contains(0L);
  }
}
