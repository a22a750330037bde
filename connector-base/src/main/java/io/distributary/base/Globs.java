package io.distributary.base;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A list of names from a setting, in which {@code *} stands for any run of characters. */
public final class Globs {
  private final List<Pattern> patterns;

  private Globs(List<String> globs, int flags) {
    this.patterns = globs.stream().map(glob -> compile(glob, flags)).toList();
  }

  public static Globs exactCase(List<String> globs) {
    return new Globs(globs, 0);
  }

  public static Globs anyCase(List<String> globs) {
    return new Globs(globs, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
  }

  public boolean isEmpty() {
    return patterns.isEmpty();
  }

  public boolean matches(String name) {
    return patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches());
  }

  private static Pattern compile(String glob, int flags) {
    return Pattern.compile(
        Arrays.stream(glob.strip().split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*")),
        flags | Pattern.DOTALL);
  }
}
