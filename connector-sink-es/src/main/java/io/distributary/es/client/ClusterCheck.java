package io.distributary.es.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.http.HttpStatus;

/** What validation asks the cluster. A question that the login may not ask counts as passed. */
public record ClusterCheck(Rest rest) {
  // These may be defined by one of the user's index templates.
  private static final Pattern UNDEFINED_ANALYSIS =
      Pattern.compile(
          "(analyzer|normalizer|similarity|filter|tokenizer).*(not been configured|not found|failed to find)|Unknown Similarity");

  public void refuseServerless() {
    Reply reply = rest.call("GET", "/_cluster/health?local=true&filter_path=status");
    if (!reply.isOk() && reply.error().type().equals("api_not_available_exception")) {
      throw new SettingException(
          ConnectionSettings.URL,
          "names an Elastic Cloud Serverless project, which does not allow index.gc_deletes or"
              + " the shard settings of the sink's state. Use a hosted or self-managed cluster");
    }
  }

  /** Why the cluster would create no index from these mappings and settings. */
  public Optional<String> faultOf(JsonNode body) {
    ObjectNode template = RestJson.object().put("priority", Integer.MAX_VALUE);
    template.putArray("index_patterns").add("distributary-check");
    template.set("template", body);
    Reply reply = rest.call("POST", "/_index_template/_simulate", template);
    return reply.status() == HttpStatus.SC_BAD_REQUEST
        ? Optional.of(reply.error().words())
            .filter(words -> !UNDEFINED_ANALYSIS.matcher(words).find())
        : Optional.empty();
  }

  public boolean lacksPipeline(String name) {
    return rest.call("GET", "/_ingest/pipeline/" + Rest.segment(name)).status()
        == HttpStatus.SC_NOT_FOUND;
  }
}
