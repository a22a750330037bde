package io.distributary.redis.layout;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.Choices;
import io.distributary.protocol.Key;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.sink.config.NameTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rows at {@code redis.key}, perhaps as members. The target's name spells the layout out, as in
 * {@code team:${key.team} (set of ${key.id})}. So another layout is another target, and a former
 * one's rows can be found from its name. The spelling is stored, so it never changes.
 *
 * <p>The templates name every column of the key. An id holds their values in the order of their
 * names, so it can be taken apart without the key.
 */
public final class TemplateLayout implements KeyLayout {
  /** How the ids of a key with one column are written. */
  public enum Ids {
    /** As {@link Key#of} writes them. */
    CANONICAL,
    /** As {@link Key#asGiven} does. */
    GIVEN,
    /** Any text, as a document's id is. */
    PLAIN
  }

  private static final Pattern OF_MEMBERS =
      Pattern.compile("(.*?) \\((z?set) of (.*)\\)", Pattern.DOTALL);
  private static final String EMPTY_ID = Key.of(Map.of("any", "")).text();

  private final List<String> columns;
  private final ValueTemplate key;
  private final ValueTemplate member;
  private final @Nullable ValueFormat collection;
  private final Ids ids;
  private List<String> fittingKey = List.of();
  private @Nullable String lastId;
  private String[] lastValues = {};

  /** Whether a target's name is a layout and not a prefix. */
  public static boolean isSpeltBy(String name) {
    return name.contains("${key.");
  }

  /** The target's name for these bound templates. Columns' names ignore case. */
  static String spell(NameTemplate key, ValueFormat format, @Nullable NameTemplate member) {
    return member == null
        ? inLowerCase(key)
        : "%s (%s of %s)".formatted(inLowerCase(key), Choices.text(format), inLowerCase(member));
  }

  private static String inLowerCase(NameTemplate template) {
    return new NameTemplate(
            template.literals(),
            template.placeholders().stream().map(its -> its.toLowerCase(Locale.ROOT)).toList())
        .toString();
  }

  public TemplateLayout(String name, Ids ids) {
    Matcher parts = OF_MEMBERS.matcher(name);
    boolean hasMembers = parts.matches();
    NameTemplate ofKey = NameTemplate.parse(hasMembers ? parts.group(1) : name);
    NameTemplate ofMember = NameTemplate.parse(hasMembers ? parts.group(3) : "");
    Set<String> named = new TreeSet<>(Key.COLUMN_ORDER);
    named.addAll(ofKey.keyColumns());
    named.addAll(ofMember.keyColumns());
    this.columns = List.copyOf(named);
    this.key = new ValueTemplate(ofKey, columns, true);
    this.member = new ValueTemplate(ofMember, columns, false);
    this.collection =
        hasMembers ? ValueFormat.valueOf(parts.group(2).toUpperCase(Locale.ROOT)) : null;
    this.ids = ids;
  }

  @Override
  public String key(String id) {
    // One value without a backslash is its own id, whose colons are the user's to keep.
    return key.render(values(id), columns.size() == 1 && id.indexOf('\\') < 0);
  }

  @Override
  public String member(String id) {
    return member.render(values(id), true);
  }

  private String[] values(String id) {
    if (id.equals(lastId)) {
      return lastValues;
    }
    String[] values = new String[columns.size()];
    if (values.length == 1) {
      values[0] = ids == Ids.PLAIN ? id : id.equals(EMPTY_ID) ? "" : ValueTemplate.unescaped(id);
    } else {
      for (int n = 0, from = 0; n < values.length; n++) {
        int to = ValueTemplate.endOf(id, from, ':');
        values[n] = ValueTemplate.unescaped(id.substring(from, to));
        from = Math.min(to + 1, id.length());
      }
    }
    lastId = id;
    lastValues = values;
    return values;
  }

  @Override
  public @Nullable String idOf(String itsKey, String itsMember) {
    String[] values = new String[columns.size()];
    if (itsKey.startsWith(Keyspace.OWN_PREFIX)
        || !key.read(itsKey, values)
        || !member.read(itsMember, values)) {
      return null;
    }
    String id = idOf(values);
    return key(id).equals(itsKey) && member(id).equals(itsMember) ? id : null;
  }

  private String idOf(String[] values) {
    if (ids == Ids.PLAIN) {
      return values[0];
    }
    Map<String, String> row = new HashMap<>();
    for (int at = 0; at < values.length; at++) {
      row.put(columns.get(at), values[at] == null ? "" : values[at]);
    }
    Key canonical = Key.of(row);
    return (ids == Ids.GIVEN ? Key.asGiven(canonical.columns()) : canonical).text();
  }

  @Override
  public boolean fits(String itsKey) {
    String[] values = new String[columns.size()];
    return key.read(itsKey, values) && key(idOf(values)).equals(itsKey);
  }

  @Override
  public List<String> keyLiterals() {
    return key.literals();
  }

  List<String> memberLiterals() {
    return member.literals();
  }

  @Override
  public @Nullable ValueFormat collection() {
    return collection;
  }

  @Override
  public @Nullable String misfit(List<String> keyColumns) {
    if (keyColumns.equals(fittingKey)) {
      return null;
    }
    String given = quote(String.join(", ", keyColumns));
    for (String column : columns) {
      if (ValueTemplate.indexOf(column, keyColumns) < 0) {
        return ("%s is not in the rows' key, which is %s, so a row could not be found once it has"
                + " changed. Put it in the key, with dataset.NAME.key on the source or"
                + " message.key.columns on Debezium's; key.fields names a key of one value")
            .formatted(quote(column), given);
      }
    }
    for (String column : keyColumns) {
      if (ValueTemplate.indexOf(column, columns) < 0) {
        return "the rows' key is %s, so two rows could get one address. Add ${key.%s} to %s"
            .formatted(
                given,
                quote(column).replace("\"", ""),
                collection == null ? "redis.key" : "redis.key or redis.member");
      }
    }
    fittingKey = keyColumns;
    return null;
  }
}
