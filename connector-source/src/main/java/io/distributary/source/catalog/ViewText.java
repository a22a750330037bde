package io.distributary.source.catalog;

import io.distributary.jdbc.Sql;
import io.distributary.source.config.ViewSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The checks on a view's query that need only its words. */
final class ViewText {
  private static final Pattern OPAQUE =
      Pattern.compile(
          "(`(?:[^`]++|``)*+`)|('(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\")"
              + "|/\\*(?!M?!).*?\\*/|(?:#|--\\s)[^\\n]*",
          Pattern.DOTALL);
  private static final String WORD = "(?i)(?<![\\w$.])(?:%s)(?![\\w$])";
  private static final Pattern CALL = Pattern.compile("([\\w$]+)`?\\s*\\(");
  private static final Pattern UNSTEADY =
      Pattern.compile(
          "@|"
              + WORD.formatted(
                  "(?:now|sysdate|curdate|curtime|rand|uuid|uuid_short|uuid_v[47]|sys_guid|random_bytes|connection_id"
                      + "|last_insert_id|row_count|found_rows|rownum|sleep|get_lock|load_file|nextval|lastval)(?=\\s*\\()"
                      + "|unix_timestamp(?=\\s*\\(\\s*\\))|(?:current|utc)_(?:date|time|timestamp)|localtime(?:stamp)?"));
  private static final Pattern ACROSS_KEYS =
      Pattern.compile(WORD.formatted("limit|fetch\\s+(?:first|next)|over(?=\\s*[(\\w])|rollup"));
  private static final Pattern UNSUPPORTED =
      Pattern.compile(
          "/\\*M?!|;|"
              + WORD.formatted(
                  "union|intersect|except|into|for\\s+(?:update|share)|lock\\s+in|with(?!\\s+rollup)|table"));
  private static final Pattern AGGREGATE =
      Pattern.compile(
          WORD.formatted(
                  "count|sum|avg|min|max|group_concat|json_(?:array|object)agg|bit_(?:and|or|xor)|std\\w*|var(?:iance|_\\w+)")
              + "\\s*\\(");
  private static final Pattern ARRAY_AGGREGATE =
      Pattern.compile(WORD.formatted("json_arrayagg") + "\\s*\\((?:\\s*distinct\\b)?");
  private static final Pattern ARGUMENT_PART =
      Pattern.compile("[()]|" + WORD.formatted("order|limit"));
  private static final Pattern SELECT = Pattern.compile(WORD.formatted("select"));

  private final ViewSpec view;

  /** The query without comments, and with each string emptied. */
  private final String code;

  /** The same without quoted names. */
  private final String keywords;

  ViewText(ViewSpec view) {
    this.view = view;
    this.code =
        OPAQUE
            .matcher(view.query())
            .replaceAll(part -> part.group(1) != null ? "$1" : part.group(2) != null ? "''" : " ");
    this.keywords = OPAQUE.matcher(code).replaceAll("''");
  }

  /** For the parser, which knows only the standard's syntax of JSON functions. */
  String parseable() {
    return code.replaceAll(
            WORD.formatted("json_(?:array|object)(?:agg)?|group_concat") + "(?=\\s*\\()", "f")
        .replaceAll(WORD.formatted("separator") + "\\s*''", "");
  }

  /**
   * The query as MariaDB must be given it. Under some plans its JSON_ARRAYAGG writes text in latin1
   * and breaks the escapes of emoji, but it copies JSON values as they are.
   */
  String forMariaDb() {
    String masked =
        OPAQUE.matcher(view.query()).replaceAll(part -> " ".repeat(part.group().length()));
    TreeMap<Integer, String> insertions = new TreeMap<>(Comparator.reverseOrder());
    for (MatchResult call : ARRAY_AGGREGATE.matcher(masked).results().toList()) {
      Matcher part = ARGUMENT_PART.matcher(masked).region(call.end(), masked.length());
      int depth = 0;
      while (part.find() && (depth > 0 || part.group().equals("("))) {
        depth += part.group().equals("(") ? 1 : part.group().equals(")") ? -1 : 0;
      }
      insertions.put(call.end(), " JSON_EXTRACT(JSON_ARRAY(");
      insertions.put(part.start(), "),'$[0]') ");
    }
    StringBuilder query = new StringBuilder(view.query());
    insertions.forEach(query::insert);
    return query.toString();
  }

  long selects() {
    return SELECT.matcher(keywords).results().count();
  }

  boolean aggregates() {
    return AGGREGATE.matcher(outermost(false)).find();
  }

  void requireSteady(Connection connection) throws SQLException {
    refuseAny(UNSUPPORTED, keywords, "which a view cannot; write one plain SELECT");
    refuseAny(
        UNSTEADY,
        keywords,
        "whose value changes with no write to a table, so the copies would go stale; remove it");
    refuseAny(
        ACROSS_KEYS,
        outermost(true),
        "which makes one key's row depend on other keys, so the copies would go stale; remove it");
    Set<String> called = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    CALL.matcher(code).results().forEach(call -> called.add(call.group(1)));
    String stored =
        "SELECT ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_TYPE='FUNCTION' AND ROUTINE_SCHEMA<>'sys'";
    for (String function : Sql.query(connection, stored, row -> row.getString(1))) {
      if (called.contains(function)) {
        throw view.refusal(
            ViewSpec.QUERY,
            "calls the stored function "
                + function
                + ", whose reads cannot be watched; write its SQL into the query");
      }
    }
  }

  private void refuseAny(Pattern pattern, String text, String why) {
    Matcher found = pattern.matcher(text);
    if (found.find()) {
      throw view.refusal(
          ViewSpec.QUERY, "uses " + found.group().toUpperCase(Locale.ROOT) + ", " + why);
    }
  }

  /**
   * The keywords outside subqueries, and if asked also outside aggregates, which may hold a LIMIT.
   */
  private String outermost(boolean withoutAggregates) {
    StringBuilder kept = new StringBuilder();
    Matcher subquery =
        Pattern.compile(
                "(?i)\\(\\s*select\\b" + (withoutAggregates ? "|" + AGGREGATE.pattern() : ""))
            .matcher(keywords);
    int at = 0;
    while (subquery.find(at)) {
      kept.append(keywords, at, subquery.start()).append(" () ");
      at = subquery.end();
      for (int depth = 1; depth > 0 && at < keywords.length(); at++) {
        depth += keywords.charAt(at) == '(' ? 1 : keywords.charAt(at) == ')' ? -1 : 0;
      }
    }
    return kept.append(keywords, at, keywords.length()).toString();
  }
}
