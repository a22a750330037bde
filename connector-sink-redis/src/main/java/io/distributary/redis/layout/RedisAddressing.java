package io.distributary.redis.layout;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.Choices;
import io.distributary.base.SettingException;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.config.RowSettings;
import io.distributary.sink.config.NameTemplate;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names the targets of tables that have a {@code redis.key}, and refuses unfit templates. */
public final class RedisAddressing implements RowAddressing {
  private final PerTable<RowSettings> tables;

  /** Throws a {@link SettingException} if the templates alone show that rows could clash. */
  public RedisAddressing(PerTable<RowSettings> tables) {
    this.tables = tables;
    SharedKeyCheck fixed = new SharedKeyCheck();
    for (RowSettings table : tables.all()) {
      NameTemplate key = table.key();
      if (key != null) {
        requireSeparated(table, RowSettings.KEY, key);
        requireSeparated(table, RowSettings.MEMBER, table.member());
        String name = requireRowsApart(table, key);
        if (templates(table).allMatch(its -> its.bind("", "", "").equals(its))) {
          fixed.add(name, new TemplateLayout(name, TemplateLayout.Ids.CANONICAL), table);
        }
      }
    }
  }

  private static Stream<NameTemplate> templates(RowSettings table) {
    return Stream.concat(Stream.ofNullable(table.key()), Stream.ofNullable(table.member()));
  }

  /** A database's name is empty in some formats, so only literal text separates for certain. */
  private static void requireSeparated(
      RowSettings table, String setting, @Nullable NameTemplate template) {
    List<String> literals = template == null ? List.of() : template.bind("", "t", "t").literals();
    for (int at = 1; at < literals.size() - 1; at++) {
      if (literals.get(at).isEmpty()
          || literals.get(at).charAt(0) == '\\'
          || Character.isSurrogate(literals.get(at).charAt(0))) {
        throw table.refusal(
            setting,
            "needs a separator such as : between its columns, or the keys (1, 23) and (12, 3)"
                + " would get one address");
      }
    }
  }

  private static String requireRowsApart(RowSettings table, NameTemplate key) {
    if (templates(table).allMatch(its -> its.keyColumns().isEmpty())) {
      throw table.refusal(
          table.member() == null ? RowSettings.KEY : RowSettings.MEMBER,
          "would give all rows one address. Add the columns of their key, such as ${key.id}");
    }
    if (key.toString().startsWith(Keyspace.OWN_PREFIX) || !isReadBack(key.bind("d", "t", "t"))) {
      throw table.refusal(
          RowSettings.KEY,
          "must not start with "
              + Keyspace.OWN_PREFIX
              + ", nor hold \" (set of \" or \" (zset of \"");
    }
    return TemplateLayout.spell(key, table.format(), table.member());
  }

  /** Whether the target's name will give this bound template back. */
  private static boolean isReadBack(NameTemplate template) {
    return template.literals().stream()
        .noneMatch(its -> its.contains("${") || its.matches("(?s).* \\(z?set of .*"));
  }

  @Override
  public String targetName(Location location, String name, String topic) {
    SourceLocation source = SourceLocation.of(location);
    RowSettings table = tables.of(source);
    if (location instanceof Location.Redis) {
      return name;
    }
    List<NameTemplate> bound = new ArrayList<>();
    templates(table).forEach(its -> bound.add(its.bind(source.db(), source.table(), topic)));
    if (bound.isEmpty()
        ? TemplateLayout.isSpeltBy(name)
        : !bound.stream().allMatch(RedisAddressing::isReadBack)) {
      throw new BadRecordException(quote(source.table()) + " cannot be part of a key's name");
    }
    return bound.isEmpty()
        ? name
        : TemplateLayout.spell(
            bound.get(0), table.format(), bound.size() > 1 ? bound.get(1) : null);
  }

  @Override
  public void requireAddressable(Location location, Target target, List<String> key) {
    if (TemplateLayout.isSpeltBy(target.name())) {
      String misfit = new TemplateLayout(target.name(), TemplateLayout.Ids.CANONICAL).misfit(key);
      if (misfit != null) {
        SourceLocation source = SourceLocation.of(location);
        throw tables.of(source).refusal(RowSettings.KEY, "for " + source + ", " + misfit);
      }
    }
  }

  /** A change of {@code target.format} alone leaves the former prefix as it is. */
  @Override
  public boolean supersedes(Target target, Target former) {
    return !target.equals(former)
        && (TemplateLayout.isSpeltBy(target.name()) || TemplateLayout.isSpeltBy(former.name()));
  }

  @Override
  public String form(Location location) {
    return Choices.text(tables.of(SourceLocation.of(location)).format());
  }

  /** Another length of expiry needs no rewrite: each row gets it with its next write. */
  @Override
  public String options(Location location) {
    RowSettings table = tables.of(SourceLocation.of(location));
    return (table.ttlMs() > 0 ? "expiring;" : "")
        + (table.score().isEmpty() ? "" : "by " + table.score() + ";");
  }
}
