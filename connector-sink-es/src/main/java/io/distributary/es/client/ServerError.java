package io.distributary.es.client;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.http.HttpStatus;

/**
 * Why a request or one of its items failed.
 *
 * @param reason the server's words, which quote documents: for a log only if none was sent
 * @param causeReason the words of the deepest cause, likewise
 */
public record ServerError(int status, String type, String reason, String causeReason) {
  /** What an error means to the sink. */
  public enum Kind {
    /** Overload: it passes once other requests are done. */
    BUSY,
    TRANSIENT,
    CONFLICT,
    NO_INDEX,
    DENIED,
    /** What was sent can never be taken. */
    INVALID,
    UNKNOWN
  }

  private static final String FIELD_LIMIT = "Limit of total fields";
  private static final int LONGEST_QUOTE = 500;
  private static final Set<String> TRANSIENT_TYPES =
      Set.of(
          "cluster_block_exception",
          "index_closed_exception",
          "illegal_index_shard_state_exception",
          "index_shard_closed_exception",
          "shard_not_found_exception",
          "search_context_missing_exception");

  private static final Set<String> INVALID_TYPES =
      Set.of(
          "document_parsing_exception",
          "mapper_parsing_exception",
          "mapper_exception",
          "strict_dynamic_mapping_exception",
          "illegal_argument_exception",
          "routing_missing_exception",
          "invalid_index_name_exception",
          "settings_exception",
          "parse_exception",
          "x_content_parse_exception",
          "fail_processor_exception",
          "script_exception");

  // These share their type with bad documents, but would befall every document alike.
  private static final Pattern CLUSTER_NOT_READY =
      Pattern.compile("no write index is defined for alias |pipeline with id \\S+ does not exist");

  // OpenSearch, and Elasticsearch before 8.8, give none.
  private static final String POSITION = "(?:\\[\\d+:\\d+] )?";
  private static final Pattern MIXED_TYPES =
      Pattern.compile("(?s)mapper \\[(.*)] cannot be changed from type \\[\\w+] to ");
  private static final Pattern WRONG_TYPE =
      Pattern.compile(POSITION + "failed to parse field \\[(.*?)] of type \\[(\\w+)]");
  private static final Pattern NOT_AN_OBJECT =
      Pattern.compile(POSITION + "object mapping for \\[(.*?)] tried to parse");
  private static final Pattern NOT_MAPPED =
      Pattern.compile(POSITION + "mapping set to strict, dynamic introduction of \\[(.*?)] ");

  private static final Map<String, String> KNOWN_REASONS =
      Map.of(
          FIELD_LIMIT,
          "it is past index.mapping.total_fields.limit",
          "Limit of mapping depth",
          "it is past index.mapping.depth.limit",
          "immense term",
          "a keyword is longer than 32766 bytes",
          "is a metadata field",
          "a field has the name of one of Elasticsearch's own, such as _id",
          "cannot be an empty string",
          "a field's name is empty",
          "Duplicate field",
          "a field is repeated",
          "Invalid UTF-8",
          "a string is not valid UTF-8",
          "cannot be changed from type",
          "a field has values of different types");

  public static ServerError of(int status, JsonNode error) {
    JsonNode deepest = error;
    while (deepest.has("caused_by")) {
      deepest = deepest.get("caused_by");
    }
    return new ServerError(
        status,
        error.path("type").asText(),
        error.path("reason").asText(),
        deepest.path("reason").asText());
  }

  public Kind kind() {
    if (TRANSIENT_TYPES.contains(type) || CLUSTER_NOT_READY.matcher(reason).lookingAt()) {
      return Kind.TRANSIENT;
    }
    if (INVALID_TYPES.contains(type)) {
      return Kind.INVALID;
    }
    if (type.equals("index_not_found_exception")) {
      return Kind.NO_INDEX;
    }
    return switch (status) {
      case HttpStatus.SC_TOO_MANY_REQUESTS -> Kind.BUSY;
      case HttpStatus.SC_CONFLICT -> Kind.CONFLICT;
      case HttpStatus.SC_FORBIDDEN -> Kind.DENIED;
      default ->
          status >= HttpStatus.SC_INTERNAL_SERVER_ERROR || status == HttpStatus.SC_REQUEST_TIMEOUT
              ? Kind.TRANSIENT
              : Kind.UNKNOWN;
    };
  }

  /** Safe for a log, whatever was sent. */
  public String summary() {
    boolean aboutTheCluster =
        type.equals("cluster_block_exception")
            || type.equals("security_exception")
            || CLUSTER_NOT_READY.matcher(reason).lookingAt();
    return ("HTTP " + status + " " + type).strip() + (aboutTheCluster ? ", " + words() : "");
  }

  /** The server's own words, on one line. Only for a request that held no document. */
  public String words() {
    String words = reason.contains(causeReason) ? reason : reason + ": " + causeReason;
    return words
        .substring(0, Math.min(words.length(), LONGEST_QUOTE))
        .replaceAll("[\\p{Cc}\\p{Z}]", " ");
  }

  /** Why a document was refused. It names fields, and quotes no value. */
  public String documentFault() {
    Matcher found = WRONG_TYPE.matcher(reason);
    if (found.lookingAt()) {
      return "the field " + quote(found.group(1)) + " does not fit its type, " + found.group(2);
    }
    if (found.usePattern(NOT_AN_OBJECT).lookingAt()) {
      return "the field " + quote(found.group(1)) + " is mapped as an object, and is none";
    }
    if (found.usePattern(NOT_MAPPED).lookingAt()) {
      return "the field " + quote(found.group(1)) + " is not in the index's strict mapping";
    }
    return KNOWN_REASONS.keySet().stream()
        .sorted()
        .filter(words -> reason.contains(words) || causeReason.contains(words))
        .findFirst()
        .map(KNOWN_REASONS::get)
        .orElse(type + "; compare the document with the index's mappings and pipeline");
  }

  /** Whether a document brought new fields for which the index has no room. */
  public boolean isPastFieldLimit() {
    return reason.startsWith(FIELD_LIMIT) || causeReason.startsWith(FIELD_LIMIT);
  }

  /** The new field for which a document had values of several types, if that was its fault. */
  public Optional<String> fieldOfMixedTypes() {
    return Stream.of(reason, causeReason)
        .map(MIXED_TYPES::matcher)
        .filter(Matcher::lookingAt)
        .map(found -> found.group(1))
        .findFirst();
  }

  @Override
  public String toString() {
    return summary();
  }
}
