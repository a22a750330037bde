package io.distributary.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says that a partition's messages up to here bring its rows to the state that the source database
 * had at a cut. It travels in a Kafka header.
 *
 * @param session the run of a source task, within which cuts and partitions are numbered
 * @param since the cut of the partition's previous mark, or 0
 * @param timeMs all commits before this time are in that state
 * @param index the partition's number among all of the session's
 * @param flaw why this partition's rows are not in that state after all; null if they are
 * @param touched the partitions that a cut after {@code since} has changed, with the last such cut
 */
public record CutMark(
    String session,
    long cut,
    long since,
    long timeMs,
    int index,
    @Nullable Flaw flaw,
    List<Touched> touched) {
  /** A source that marks its cuts also puts it on each message that names no row. */
  public static final String HEADER = "distributary.cut";

  /** The header's value on such a message if that ends no cut. */
  public static final String NO_MARK = "open";

  private static final int MOST_PARTITIONS = 1_000_000;
  private static final int FIELDS_BEFORE_TOUCHED = 6;
  private static final String NO_FLAW = "exact";

  /** Why a dataset takes no part in a cut. */
  public enum Flaw {
    /** Rows may have changed that the source cannot name, so it owes a snapshot. */
    DOUBT,
    /** Its table is locked, or its reads are slow. */
    STUCK,
    WITHHELD,
    /** One of its tables has no read views. */
    ENGINE,
    /** The source does not gain on the changes. */
    BACKLOG
  }

  /** The partitions with the indexes from {@code first} to {@code last}. */
  public record Touched(int first, int last, long cut) {
    public Touched {
      Objects.checkFromToIndex(first, last, MOST_PARTITIONS);
    }
  }

  /** Null for a text that is no mark. */
  public static @Nullable CutMark parse(String text) {
    String[] fields = text.split(" ", -1);
    if (fields.length < FIELDS_BEFORE_TOUCHED) {
      return null;
    }
    try {
      long cut = Long.parseLong(fields[1]);
      List<Touched> touched = new ArrayList<>(fields.length - FIELDS_BEFORE_TOUCHED);
      for (int at = FIELDS_BEFORE_TOUCHED; at < fields.length; at++) {
        touched.add(touchedOf(fields[at], cut));
      }
      return new CutMark(
          fields[0],
          cut,
          Long.parseLong(fields[2]),
          Long.parseLong(fields[3]),
          Objects.checkIndex(Integer.parseInt(fields[4]), MOST_PARTITIONS),
          fields[5].equals(NO_FLAW) ? null : Flaw.valueOf(fields[5].toUpperCase(Locale.ROOT)),
          touched);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      return null;
    }
  }

  /** It has no character that Connect's default header converter would take for structure. */
  public String text() {
    StringBuilder text = new StringBuilder(session);
    text.append(' ').append(cut).append(' ').append(since).append(' ').append(timeMs);
    text.append(' ').append(index).append(' ');
    text.append(flaw == null ? NO_FLAW : flaw.name().toLowerCase(Locale.ROOT));
    for (Touched run : touched) {
      text.append(' ').append(run.first);
      if (run.last > run.first) {
        text.append('-').append(run.last);
      }
      text.append('@').append(cut - run.cut);
    }
    return text.toString();
  }

  private static Touched touchedOf(String field, long cut) {
    int dash = field.indexOf('-');
    int at = field.indexOf('@');
    return new Touched(
        Integer.parseInt(field, 0, dash < 0 ? at : dash, 10),
        Integer.parseInt(field, dash + 1, at, 10),
        cut - Long.parseLong(field, at + 1, field.length(), 10));
  }
}
