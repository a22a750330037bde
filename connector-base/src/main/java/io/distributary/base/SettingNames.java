package io.distributary.base;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The names of a connector's settings. Connect ignores a name that it does not know, so a misspelt
 * one would seem to work. Names that are far from ours may be Connect's or a vendor's, and pass.
 */
public final class SettingNames {
  /** Connect's own settings that start as some of ours do. */
  private static final List<String> OF_CONNECT =
      List.of("key.converter", "topic.creation.", "topics");

  private final Set<String> names;
  private final Set<String> ownFirstWords = new HashSet<>();
  private final Set<String> passedOn = new HashSet<>();
  private final List<String> openPrefixes = new ArrayList<>(OF_CONNECT);
  private final Map<String, Collection<String>> families = new LinkedHashMap<>();

  public SettingNames(Collection<String> names) {
    this.names = Set.copyOf(names);
    names.forEach(name -> ownFirstWords.add(firstWord(name)));
  }

  /** Settings that start with these words are ours, though this connector may have none. */
  public SettingNames reserving(String... firstWords) {
    ownFirstWords.addAll(List.of(firstWords));
    return this;
  }

  /** Any name under the prefix is handed to others. Only a near miss of a known one is refused. */
  public SettingNames passingOn(String prefix, Collection<String> known) {
    openPrefixes.add(prefix);
    known.forEach(name -> passedOn.add(prefix + name));
    return this;
  }

  /** Adds the settings that are spelt as the prefix, a name of the user's, a dot and a suffix. */
  public SettingNames withFamily(String prefix, Collection<String> suffixes) {
    ownFirstWords.add(firstWord(prefix));
    families.put(prefix, suffixes);
    return this;
  }

  /** Refuses each unknown setting, and names the nearest one. */
  public void check(Map<String, String> given, Validation validation) {
    new TreeMap<>(given)
        .forEach(
            (name, value) -> {
              String meant = value == null ? null : correction(name);
              if (meant != null) {
                validation.refuse(
                    name, name + ": this connector has no such setting. The nearest is " + meant);
              }
            });
  }

  private @Nullable String correction(String name) {
    Set<String> candidates = new HashSet<>(names);
    families.forEach((prefix, suffixes) -> candidates.addAll(membersNear(name, prefix, suffixes)));
    candidates.addAll(passedOn);
    if (candidates.contains(name)) {
      return null;
    }
    List<String> close = candidates.stream().filter(its -> Spelling.areClose(name, its)).toList();
    if (!close.isEmpty()) {
      return Spelling.nearest(name, close);
    }
    boolean isOurs =
        ownFirstWords.contains(firstWord(name))
            && openPrefixes.stream().noneMatch(name::startsWith);
    return isOurs ? Spelling.nearest(name, candidates) : null;
  }

  /** The user's name may have dots, so each dot after the first may be the one that ends it. */
  private static List<String> membersNear(String name, String prefix, Collection<String> suffixes) {
    List<String> members = new ArrayList<>();
    int start = name.indexOf('.') + 1;
    if (Spelling.areClose(name.substring(0, start), prefix)) {
      for (int end = name.indexOf('.', start + 1); end > 0; end = name.indexOf('.', end + 1)) {
        String head = prefix + name.substring(start, end + 1);
        suffixes.forEach(suffix -> members.add(head + suffix));
      }
    }
    return members;
  }

  /** Users also write the dots as dashes or underscores. */
  private static String firstWord(String name) {
    return name.strip().split("[._-]", 2)[0].toLowerCase(Locale.ROOT);
  }
}
