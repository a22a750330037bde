package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.SettingException;
import io.distributary.es.client.ClusterCheck;
import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.RestJson;
import io.distributary.sink.config.NameTemplate;
import io.distributary.sink.config.PerTable;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/**
 * What the settings say of one table's index and documents.
 *
 * @param body null unless the settings give one
 */
public record IndexLayout(
    @Nullable IndexBody body, @Nullable NameTemplate routing, @Nullable String pipeline) {
  public static final String ROUTING = "es.routing";
  public static final String PIPELINE = "es.pipeline";
  public static final IndexLayout DEFAULT = new IndexLayout(null, null, null);

  public static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            IndexBody.SETTING,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "The index's `mappings` and `settings`, as JSON. The sink maps the columns that it"
                + " leaves out. When it changes, a dataset's index is rebuilt beside the one that"
                + " serves.")
        .define(
            ROUTING,
            ConfigDef.Type.STRING,
            null,
            NameTemplate.VALIDATOR,
            Importance.LOW,
            "Each document's routing value, such as `${key.tenant}`, from key columns, `${db}`,"
                + " `${table}` and `${topic}`.")
        .define(
            PIPELINE,
            ConfigDef.Type.STRING,
            null,
            Importance.LOW,
            "The ingest pipeline that each document passes through.");
  }

  public static PerTable<IndexLayout> perTable(AbstractConfig config) {
    return PerTable.of(config, define(new ConfigDef()), IndexLayout::from);
  }

  private static IndexLayout from(AbstractConfig config) {
    String body = config.getString(IndexBody.SETTING);
    String routing = config.getString(ROUTING);
    return new IndexLayout(
        body == null ? null : IndexBody.parse(body),
        routing == null ? null : NameTemplate.parse(routing),
        config.getString(PIPELINE));
  }

  /** How to write to an index of this {@link #shape}. It does not tell the body. */
  public static IndexLayout ofShape(String shape) {
    JsonNode json = RestJson.tree(shape);
    String routing = json.path("routing").textValue();
    return new IndexLayout(
        null,
        routing == null ? null : NameTemplate.parse(routing),
        json.path("pipeline").textValue());
  }

  public static boolean hasBody(String shape) {
    return RestJson.tree(shape).has("body");
  }

  /** It is stored, and an index is rebuilt when it changes, so its spelling never does. */
  public String shape() {
    ObjectNode shape = RestJson.object();
    if (body != null) {
      shape.put("body", DocumentAddress.sha256(RestJson.canonical(body.json())));
    }
    if (routing != null) {
      shape.put("routing", routing.toString());
    }
    if (pipeline != null) {
      shape.put("pipeline", pipeline);
    }
    return shape.isEmpty() ? "" : shape.toString();
  }

  /** Throws for a setting that the cluster would refuse. */
  public void requireUsable(ClusterCheck check) {
    Optional<String> fault = body == null ? Optional.empty() : check.faultOf(body.json());
    if (fault.isPresent()) {
      throw new SettingException(IndexBody.SETTING, "the cluster refuses it: " + fault.get());
    }
    if (pipeline != null && !pipeline.equals("_none") && check.lacksPipeline(pipeline)) {
      throw new SettingException(
          PIPELINE, "the cluster has no pipeline " + quote(pipeline) + "; create it first");
    }
  }

  public IndexLayout routedBy(@Nullable NameTemplate other) {
    return new IndexLayout(body, other, pipeline);
  }

  public List<String> routingColumns() {
    return routing == null ? List.of() : routing.keyColumns();
  }
}
