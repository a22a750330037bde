package io.distributary.es.index;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.SettingException;
import io.distributary.es.client.RestJson;
import io.distributary.protocol.BadRecordException;
import org.jspecify.annotations.Nullable;

/** Creates the indices that are missing, with the body that the settings give. */
public record IndexCreator(Indices indices, IndexLayouts layouts) {
  static final String SKIP_PAST_LIMIT = "index.mapping.total_fields.ignore_dynamic_beyond_limit";

  /** For documents that are given as they are to be indexed. The settings' body comes first. */
  Index forDocuments(String name, IndexBody schema) {
    IndexBody given = bodyOf(name);
    return given == null ? create(name, schema) : createAsConfigured(name, given, false);
  }

  /** The index for a table's rows, which is created or made flat if it can still be. */
  Index forTable(String name) {
    Index index = indices.describe(name);
    if (index == null) {
      IndexBody given = bodyOf(name);
      return given == null
          ? createFlat(name, IndexBody.EMPTY)
          : createAsConfigured(name, given, true);
    }
    if (index.mappings().isEmpty() && skipsFieldsPastLimit(index)) {
      indices.putMappings(index, RestJson.object().put("subobjects", false));
      return indices.require(name);
    }
    return index;
  }

  /** No record is to blame if the cluster refuses it. */
  public Index createAsConfigured(String name, IndexBody body, boolean forTable) {
    try {
      return forTable ? createFlat(name, body) : create(name, body);
    } catch (BadRecordException e) {
      throw new SettingException(IndexBody.SETTING, String.valueOf(e.getMessage()));
    }
  }

  /** Turns that on, unless the user has decided. False if the server has no such setting. */
  boolean skipsFieldsPastLimit(Index index) {
    try {
      if (!index.settings().has(SKIP_PAST_LIMIT)) {
        indices.putSettings(index, RestJson.object().put(SKIP_PAST_LIMIT, true));
      }
      return true;
    } catch (BadRecordException unknownSetting) {
      return false;
    }
  }

  /**
   * In a flat index, a field takes objects and scalars alike. OpenSearch, Elasticsearch before 8.13
   * and a template that needs objects all refuse it.
   */
  private Index createFlat(String name, IndexBody body) {
    if (!body.canBeFlat()) {
      return create(name, body);
    }
    try {
      ObjectNode settings = RestJson.object().put(SKIP_PAST_LIMIT, true).setAll(body.settings());
      return indices.create(name, settings, body.mappings().deepCopy().put("subobjects", false));
    } catch (BadRecordException refused) {
      return create(name, body);
    }
  }

  private Index create(String name, IndexBody body) {
    return indices.create(name, body.settings(), body.mappings());
  }

  private @Nullable IndexBody bodyOf(String name) {
    if (layouts.isOfRebuild(name)) {
      throw IndexCache.gone(name);
    }
    return layouts.of(name).body();
  }
}
