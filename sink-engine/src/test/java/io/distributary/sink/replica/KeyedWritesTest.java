package io.distributary.sink.replica;

import static io.distributary.protocol.Condition.and;
import static io.distributary.protocol.Condition.eq;
import static io.distributary.protocol.Condition.gt;
import static io.distributary.protocol.Condition.in;
import static io.distributary.protocol.Condition.or;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.base.TimeSource;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Condition;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.Messages;
import io.distributary.protocol.Outgoing;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyedWritesTest {
  private static final Messages.Table TABLE = Messages.table("d", "t");

  private static List<String> lower(Outgoing outgoing) {
    Message message = new MessageDecoder().decode(outgoing.value());
    Target target = new Target(StoreKind.MYSQL, "", "t");
    Write write =
        new Write(
            target,
            message.action(),
            message.entity(),
            null,
            null,
            null,
            Set.of(),
            new Lease(0, TimeSource.SYSTEM),
            null);
    return KeyedWrites.of(write, List.of("b", "a")).stream()
        .map(keyed -> keyed.action().text() + " " + keyed.id())
        .toList();
  }

  @Test
  void findsTheRowsThatAnActionNames() {
    assertThat(
            lower(
                TABLE.insert(
                    List.of("B", "c", "a"), List.of(List.of(23, 0, 1), List.of(3, 0, 12)))))
        .containsExactly("put 1:23", "put 12:3");
    Condition three = or(and(eq("A", 1), in("b", List.of(2, 3))), and(eq("a", 4), eq("b", 5)));
    assertThat(lower(TABLE.deleteWhere(three)))
        .containsExactly("delete 1:2", "delete 1:3", "delete 4:5");
    assertThat(lower(TABLE.update(Map.of("c", 1), and(eq("a", 1), in("b", List.of()))))).isEmpty();
  }

  @Test
  void refusesWhatItCannotCarryOut() {
    List<Integer> many = IntStream.range(0, 1000).boxed().toList();
    Map.of(
            TABLE.deleteWhere(eq("a", 1)), "\"b\" is missing",
            TABLE.deleteWhere(Condition.EVERY_ROW), "whole primary keys",
            TABLE.deleteWhere(and(eq("a", 1), eq("b", 2), gt("c", 3))), "whole primary keys",
            TABLE.deleteWhere(and(eq("a", 1), eq("b", 2), eq("a", 3))), "whole primary keys",
            TABLE.deleteWhere(and(in("a", many), in("b", many))), "more than 100000",
            TABLE.update(Map.of("a", 2), and(eq("a", 1), eq("b", 2))), "differs from the key's",
            TABLE.sql("delete from t"), "only the MySQL sink")
        .forEach(
            (message, cause) ->
                assertThatThrownBy(() -> lower(message))
                    .isInstanceOf(BadRecordException.class)
                    .hasMessageContaining(cause));
  }
}
