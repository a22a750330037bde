package io.distributary.source.catalog;

import io.distributary.base.SettingException;
import io.distributary.jdbc.Sql;
import io.distributary.source.config.ViewSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserTreeConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.Node;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.statement.select.PlainSelect;

/**
 * A view's query, parsed. It is one plain SELECT, and each key's row depends on nothing but the
 * rows that are joined to it; any other query is refused with a SettingException.
 */
final class ViewQuery {
  private static final Set<String> UNSUPPORTED =
      Set.of(";", "UNION", "INTERSECT", "EXCEPT", "INTO", "TABLE");
  private static final Set<String> LOCKING = Set.of("FOR UPDATE", "FOR SHARE", "LOCK IN");
  private static final Set<String> AGGREGATES =
      Set.of(
          ("COUNT SUM AVG MIN MAX GROUP_CONCAT JSON_ARRAYAGG JSON_OBJECTAGG BIT_AND BIT_OR BIT_XOR"
                  + " STD STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP ST_COLLECT")
              .split(" ", -1));

  /** JSqlParser expects another syntax for these, so it is shown an unknown function instead. */
  private static final Set<String> RENAMED_FOR_PARSER =
      Set.of("JSON_ARRAY", "JSON_OBJECT", "JSON_ARRAYAGG", "JSON_OBJECTAGG", "GROUP_CONCAT");

  private final ViewSpec view;
  private final SqlTokens tokens;

  /** The name of each function that is called, by its offset in the query. */
  private final Map<Integer, String> calls = new HashMap<>();

  private final Node root;
  private final PlainSelect select;

  ViewQuery(ViewSpec view) {
    this.view = view;
    try {
      this.tokens = new SqlTokens(view.query());
      requireSupportedWords();
      for (int i = 0; i < tokens.size(); i++) {
        if (!tokens.call(i).isEmpty()) {
          calls.put(SqlTokens.start(tokens.get(i)), tokens.call(i));
        }
      }
      CCJSqlParser parser = CCJSqlParserUtil.newParser(parseable());
      if (!(parser.Statement() instanceof PlainSelect plain)) {
        throw notPlain();
      }
      this.select = plain;
      this.root = parser.getASTRoot();
    } catch (ParseException | TokenMgrException e) {
      throw refusal(
          "cannot be analysed; simplify it. "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
    requireEverySelectInTree();
    requireIndependentKeys();
  }

  Node tree() {
    return root;
  }

  /** Whether a name in the query may stand for this column. It errs towards yes. */
  boolean mentions(String alias, String column) {
    return tokens.mentions(alias, column);
  }

  /** Whether it has an aggregate outside its subqueries. */
  boolean aggregates() {
    return outermostNodes().stream().anyMatch(node -> AGGREGATES.contains(functionOf(node)));
  }

  /**
   * The query as MariaDB must be given it. Under some plans its JSON_ARRAYAGG writes text in latin1
   * and breaks the escapes of emoji, but it copies JSON values as they are. So each argument is
   * turned into JSON first. The result is part of the layout's saved fingerprint, so even another
   * space in it costs a snapshot.
   */
  String forMariaDb() {
    Map<Integer, String> insertions = new TreeMap<>(Comparator.reverseOrder());
    for (Node node : nodes(any -> true)) {
      if (functionOf(node).equals("JSON_ARRAYAGG") && node.jjtGetNumChildren() > 0) {
        Node argument = node.jjtGetChild(0);
        Token before = node.jjtGetFirstToken();
        while (!before.next.equals(argument.jjtGetFirstToken())) {
          before = before.next;
        }
        insertions.put(
            SqlTokens.start(before) + before.image.length(), " JSON_EXTRACT(JSON_ARRAY(");
        insertions.put(SqlTokens.start(argument.jjtGetLastToken().next), "),'$[0]') ");
      }
    }
    StringBuilder query = new StringBuilder(view.query());
    insertions.forEach(query::insert);
    return query.toString();
  }

  void requireNoStoredFunction(Connection connection) throws SQLException {
    String stored =
        "SELECT ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_TYPE='FUNCTION' AND ROUTINE_SCHEMA<>'sys'";
    for (String function : Sql.query(connection, stored, row -> row.getString(1))) {
      if (calls.containsValue(function.toUpperCase(Locale.ROOT))) {
        throw refusal(
            "calls the stored function "
                + function
                + ", whose reads cannot be watched; write its SQL into the query");
      }
    }
  }

  private void requireSupportedWords() {
    if (tokens.hasExecutableComment()) {
      throw unsupported("/*!");
    }
    for (int i = 0; i < tokens.size(); i++) {
      String word = tokens.keyword(i);
      String pair = word + " " + tokens.keyword(i + 1);
      if (UNSUPPORTED.contains(word) || (word.equals("WITH") && !pair.equals("WITH ROLLUP"))) {
        throw unsupported(word);
      }
      if (LOCKING.contains(pair)) {
        throw unsupported(pair);
      }
    }
    String unsteady = tokens.firstUnsteady().orElse(null);
    if (unsteady != null) {
      throw goesStale(unsteady, "whose value changes with no write to a table");
    }
  }

  /** A subquery that the tree lacks would read tables that nothing watches. */
  private void requireEverySelectInTree() {
    long written =
        IntStream.range(0, tokens.size()).filter(i -> tokens.keyword(i).equals("SELECT")).count();
    long parsed =
        nodes(any -> true).stream()
            .map(Node::jjtGetValue)
            .filter(PlainSelect.class::isInstance)
            .distinct()
            .count();
    if (written != parsed) {
      throw notPlain();
    }
  }

  private void requireIndependentKeys() {
    String why = "which makes one key's row depend on other keys";
    if (select.getLimit() != null || select.getFetch() != null || select.getOffset() != null) {
      throw goesStale("LIMIT, FETCH or OFFSET", why);
    }
    if (select.getGroupBy() != null && select.getGroupBy().isMysqlWithRollup()) {
      throw goesStale("ROLLUP", why);
    }
    for (Node node : outermostNodes()) {
      if (node.jjtGetValue() instanceof AnalyticExpression) {
        throw goesStale("OVER", why);
      }
      if (functionOf(node).equals("ROLLUP")) {
        throw goesStale("ROLLUP", why);
      }
    }
  }

  /** The query in the syntax that JSqlParser knows, with every token at its offset. */
  private String parseable() {
    StringBuilder code = new StringBuilder(tokens.code());
    for (int i = 0; i < tokens.size(); i++) {
      if (RENAMED_FOR_PARSER.contains(tokens.call(i))) {
        overwrite(code, tokens.get(i), "f");
      } else if (tokens.keyword(i).equals("SEPARATOR") && tokens.keyword(i + 1).equals("''")) {
        overwrite(code, tokens.get(i), "");
        overwrite(code, tokens.get(i + 1), "");
      }
    }
    return code + " ";
  }

  private static void overwrite(StringBuilder code, Token token, String text) {
    int start = SqlTokens.start(token);
    int length = token.image.length();
    code.replace(start, start + length, text + " ".repeat(length - text.length()));
  }

  /** The name as the user wrote it, in upper case; empty if the node is no call. */
  private String functionOf(Node node) {
    return node.getId() == CCJSqlParserTreeConstants.JJTFUNCTION
        ? calls.getOrDefault(SqlTokens.start(node.jjtGetFirstToken()), "")
        : "";
  }

  private List<Node> outermostNodes() {
    return nodes(
        node -> !(node.jjtGetValue() instanceof PlainSelect inner) || inner.equals(select));
  }

  /** The tree's nodes, without those that fail the test and all below them. */
  private List<Node> nodes(Predicate<Node> entered) {
    List<Node> found = new ArrayList<>(List.of(root));
    for (int next = 0; next < found.size(); next++) {
      Node node = found.get(next);
      IntStream.range(0, node.jjtGetNumChildren())
          .mapToObj(node::jjtGetChild)
          .filter(entered)
          .forEach(found::add);
    }
    return found;
  }

  private SettingException unsupported(String what) {
    return refusal("uses " + what + ", which a view cannot; write one plain SELECT");
  }

  private SettingException goesStale(String what, String why) {
    return refusal("uses " + what + ", " + why + ", so the copies would go stale; remove it");
  }

  private SettingException notPlain() {
    return refusal("cannot be analysed; write one plain SELECT");
  }

  private SettingException refusal(String message) {
    return view.refusal(ViewSpec.QUERY, message);
  }
}
