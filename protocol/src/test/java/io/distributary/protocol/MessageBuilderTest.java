package io.distributary.protocol;

import static io.distributary.protocol.Condition.between;
import static io.distributary.protocol.Condition.eq;
import static io.distributary.protocol.Condition.in;
import static io.distributary.protocol.Condition.not;
import static io.distributary.protocol.Condition.or;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MessageBuilderTest {
  private static final Map<String, Object> KEY = Map.of("id", 7);

  @Test
  void buildsEveryActionSoThatItSurvivesARoundTrip() {
    Messages.Table table = Messages.table("shop", "orders");
    Messages.RedisKey redis = Messages.redis(2, "k");
    List<Outgoing> built =
        List.of(
            table.put(KEY, Map.of("doc", Value.NULL)).withJsonNulls("doc"),
            table.patch(KEY, Map.of("a", 1)).expiringAfter(Duration.ofSeconds(5)),
            table.delete(KEY),
            table.schema(List.of(new Entity.Column("id", "int", false)), List.of("id")),
            table.insert(List.of("a", "b"), List.of(List.of(1, "x"), List.of(2, "y"))),
            table.replace(List.of("a"), List.of(List.of(1))),
            table.update(Map.of("a", 1), or(not(eq("b", null)), between("c", 1, 2))),
            table.deleteWhere(in("id", List.of(1, 2))),
            table.deleteWhere(Condition.EVERY_ROW),
            table.sql("update orders set a = ?, b = ?", 1, null),
            redis.set("text").expiringAt(Instant.parse("2030-01-01T00:00:00Z")),
            redis.hset(Map.of("a", "1")),
            redis.hdel("a"),
            redis.sadd("a", "b"),
            redis.replaceSet("a"),
            redis.srem("a"),
            redis.zadd(Map.of("a", 1.5)),
            redis.replaceSortedSet(Map.of("a", 2)),
            redis.zrem("a"),
            redis.persist(),
            Messages.index("i").schema(Map.of("dynamic", false), Map.of()),
            Messages.index("i").put("7", Map.of("a", List.of(1))));
    Set<Action> actions = EnumSet.noneOf(Action.class);
    for (Outgoing outgoing : built) {
      Message message = new MessageDecoder().decode(outgoing.value());
      assertThat(MessageEncoder.encode(message)).isEqualTo(outgoing.value());
      actions.add(message.action());
    }
    assertThat(EnumSet.complementOf(EnumSet.copyOf(actions))).allMatch(Action::isControl);
  }

  @Test
  void setsTheKafkaKeyThatKeepsTheOrder() {
    assertThat(Messages.rows("shop", "orders").delete(KEY).key()).asString(UTF_8).isEqualTo("7");
    assertThat(Messages.table("shop", "orders").delete(KEY).key())
        .asString(UTF_8)
        .isEqualTo("shop.orders");
    assertThat(Messages.redis("k").delete().key()).asString(UTF_8).isEqualTo("k");
  }

  @Test
  void spellsValuesAsTheProtocolDoes() {
    assertThat(
            Value.of(
                    List.of(
                        new BigDecimal("12.30"),
                        LocalDateTime.of(2026, 3, 1, 10, 0),
                        Instant.parse("2026-03-01T10:00:00Z"),
                        new byte[] {4, (byte) 0xd2}))
                .json())
        .isEqualTo("[12.30,\"2026-03-01T10:00:00\",\"2026-03-01T10:00:00Z\",\"BNI=\"]");
  }

  @Test
  void refusesWhatASinkWould() {
    assertThatThrownBy(() -> Messages.rows("d", "t").put(KEY, Map.of("id", 8)).value())
        .hasMessageContaining("differs from the key's");
    assertThatThrownBy(() -> Value.of(Double.NaN)).hasMessageContaining("NaN");
  }
}
