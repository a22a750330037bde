package io.distributary.redis.layout;

import io.distributary.redis.config.RowSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Refuses two targets whose keys differ only in the names of their columns, such as {@code
 * user:${key.id}} and {@code user:${key.email}}. Two may share sets if their members are spelt
 * differently.
 */
final class SharedKeyCheck {
  private final Map<List<String>, Map<String, KeyLayout>> byKeyLiterals = new HashMap<>();

  void add(String name, KeyLayout layout, RowSettings settings) {
    Map<String, KeyLayout> alike =
        byKeyLiterals.computeIfAbsent(layout.keyLiterals(), any -> new HashMap<>());
    alike.forEach(
        (otherName, other) -> {
          if (!otherName.equals(name) && !haveOtherMembers(layout, other)) {
            throw settings.refusal(
                RowSettings.KEY,
                "the rows of %s and those of %s could get the same keys. Give each its own prefix"
                    .formatted(name, otherName));
          }
        });
    alike.put(name, layout);
  }

  void retain(Set<String> names) {
    byKeyLiterals.values().forEach(alike -> alike.keySet().retainAll(names));
    byKeyLiterals.values().removeIf(Map::isEmpty);
  }

  private static boolean haveOtherMembers(KeyLayout one, KeyLayout other) {
    return one instanceof TemplateLayout first
        && other instanceof TemplateLayout second
        && first.collection() == second.collection()
        && !first.memberLiterals().equals(second.memberLiterals());
  }
}
