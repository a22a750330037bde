package io.distributary.sink.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoalescerTest {
  /** Each write is "action table [id]". The table "trigger" has rows that are not independent. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          put t 1, put t 2, delete t 1            | put t 2, delete t 1
          delete t 1, patch t 1, put t 1          | put t 1
          put t 1, patch t 1                      | put t 1, patch t 1
          put t 1, put u 1                        | put t 1, put u 1
          put t 1, update t, put t 1              | put t 1, update t, put t 1
          put t 1, update u, put t 1              | update u, put t 1
          put trigger 1, put trigger 1            | put trigger 1, put trigger 1
          put t 1, put trigger 9, put t 1         | put t 1, put trigger 9, put t 1
          """)
  void leavesOutOnlyWhatNothingCouldSee(String given, String kept) {
    Lease lease = new Lease(0, TimeSource.SYSTEM);
    assertThat(Coalescer.coalesce(writes(given, lease), target -> !target.name().equals("trigger")))
        .isEqualTo(writes(kept, lease));
  }

  private static List<Write> writes(String text, Lease lease) {
    return Arrays.stream(text.split(", "))
        .map(write -> write.split(" "))
        .map(
            words ->
                new Write(
                    new Target(StoreKind.MYSQL, "", words[1]),
                    Action.valueOf(words[0].toUpperCase(Locale.ROOT)),
                    Entity.NONE,
                    words.length > 2 ? words[2] : null,
                    null,
                    null,
                    Set.of(),
                    lease,
                    null))
        .toList();
  }
}
