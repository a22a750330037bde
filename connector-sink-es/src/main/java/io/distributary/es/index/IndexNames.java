package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.BadRecordException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Which names a message may write to. What passes is one index's name, and never a pattern. */
public final class IndexNames {
  /** The hidden index that holds the replicas' state. */
  public static final String STATE = "distributary-state";

  private static final Pattern FORBIDDEN = Pattern.compile("[\\\\/*?\"<>|,#:\\s\\p{Cc}]");
  private static final Pattern FORBIDDEN_START = Pattern.compile("^[-_+]+");
  private static final String OUTGOING = "-distributary-outgoing";
  private static final int LONGEST = 255;

  private IndexNames() {}

  /** A table can have a name that no index can, so it gets the nearest one. */
  public static String ofTable(String name) {
    String allowed = FORBIDDEN.matcher(name).replaceAll("_");
    return ofIndex(FORBIDDEN_START.matcher(allowed).replaceFirst(""));
  }

  public static String ofIndex(String name) {
    String index = name.toLowerCase(Locale.ROOT);
    if (isReserved(index)) {
      throw refusal(index, "it is reserved for Elasticsearch or for the sink's own state");
    }
    if (index.isEmpty() || index.getBytes(UTF_8).length > LONGEST) {
      throw refusal(index, "a name has from 1 to " + LONGEST + " bytes");
    }
    if (FORBIDDEN.matcher(index).find() || FORBIDDEN_START.matcher(index).find()) {
      throw refusal(
          index, "a name has no space or \\ / * ? \" < > | , # : and does not start with - _ +");
    }
    return index;
  }

  /** The index that the rebuild with this id fills. */
  public static String ofRebuild(String target, long id) {
    return target.toLowerCase(Locale.ROOT) + "-" + id;
  }

  public static boolean isOfRebuild(String target, String index) {
    return index.matches(Pattern.quote(target.toLowerCase(Locale.ROOT)) + "-\\d{13,}");
  }

  /** The alias through which the serving index is written while it is being rebuilt. */
  public static String outgoing(String target) {
    return target.toLowerCase(Locale.ROOT) + OUTGOING;
  }

  static boolean isOutgoing(String name) {
    return name.endsWith(OUTGOING);
  }

  private static boolean isReserved(String index) {
    return index.startsWith(".") || index.equals(STATE);
  }

  /** For the index that an alias leads to. */
  static void requireWritable(String name, String concrete) {
    if (isReserved(concrete)) {
      throw refusal(name, "it leads to a data stream or a reserved index");
    }
  }

  private static BadRecordException refusal(String index, String why) {
    return new BadRecordException(
        "cannot write to the index %s: %s; choose another name, or set target.format"
            .formatted(quote(index), why));
  }
}
