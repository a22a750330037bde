package io.distributary.base;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** How far one name is from another, for telling a user which one was meant. */
public final class Spelling {
  private static final int MOST_SLIPS = 2;

  private Spelling() {}

  /** Whether the two differ by no more than letter case and a slip or two of the keyboard. */
  public static boolean areClose(String one, String other) {
    // Any two short words are a few letters apart.
    int slips = Math.min(MOST_SLIPS, Math.min(one.length(), other.length()) / 4);
    return Math.abs(one.length() - other.length()) <= slips && distance(one, other) <= slips;
  }

  /** One that only adds to its end, or cuts it short, comes first. There must be a name. */
  public static String nearest(String name, Collection<String> names) {
    return names.stream()
        .sorted()
        .min(
            Comparator.comparing(
                    (String other) -> !(other.startsWith(name) || name.startsWith(other)))
                .thenComparingInt(other -> distance(name, other)))
        .orElseThrow();
  }

  /** The fewest letters to add, remove, replace or swap with their neighbour. */
  private static int distance(String one, String other) {
    String a = one.toLowerCase(Locale.ROOT);
    String b = other.toLowerCase(Locale.ROOT);
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int replacing = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(replacing, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], 1 + edits[i - 2][j - 2]);
        }
      }
    }
    return edits[a.length()][b.length()];
  }
}
