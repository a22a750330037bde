package io.distributary.protocol;

import static io.distributary.protocol.Condition.and;
import static io.distributary.protocol.Condition.eq;
import static io.distributary.protocol.Condition.gt;
import static io.distributary.protocol.Condition.or;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageDecoderTest {
  private static final String TABLE = "`location`:{`store`:`mysql`,`db`:`d`,`table`:`t`}";
  private static final String ROW =
      "`location`:{`store`:`mysql`,`db`:`d`,`table`:`t`,`key`:{`id`:7}}";

  private final MessageDecoder decoder = new MessageDecoder();

  private static byte[] bytes(String json) {
    return json.replace("TABLE", TABLE).replace("ROW", ROW).replace('`', '"').getBytes(UTF_8);
  }

  private Message decode(String json) {
    return decoder.decode(bytes(json));
  }

  @Test
  void keepsEveryDigitAndEachValuesBounds() {
    String decimal = "12345678901234567890123456789012345.123456789012345678901234567890";
    Message message =
        decode(
            "{ `entity` : {`id`: 7.0 ,\n`d`:"
                + decimal
                + ",`s` : `a\\`東\\\\` , `n`:{`x`:[1, {}]} ,`z`:null}, `action`:` PUT`,ROW}");
    Row row = (Row) message.entity();
    assertThat(row.names()).containsExactly("id", "d", "s", "n", "z");
    assertThat(row.value(0).json()).isEqualTo("7.0");
    assertThat(row.value(1).number().toPlainString()).isEqualTo(decimal);
    assertThat(row.value(2).text()).isEqualTo("a\"東\\");
    assertThat(row.value(3).json()).isEqualTo("{\"x\":[1, {}]}");
    assertThat(row.value(3).row().value(0).items()).map(Value::json).containsExactly("1", "{}");
    assertThat(row.value(4).isNull()).isTrue();
    assertThat(row.json().json()).startsWith("{\"id\"").endsWith("null}");
    assertThat(message.location()).isEqualTo(new Location.MySql("d", "t", Key.of(Map.of("id", 7))));
  }

  @Test
  void rowsOfOneShapeShareTheirNames() {
    Row first = (Row) decode("{ROW,`action`:`put`,`entity`:{`a`:1,`b`:2}}").entity();
    Row shorter = (Row) decode("{ROW,`action`:`put`,`entity`:{`a`:1}}").entity();
    Row again = (Row) decode("{ROW,`action`:`put`,`entity`:{`a`:3,`b`:4}}").entity();
    assertThat(shorter.names()).containsExactly("a");
    assertThat(again.names()).isSameAs(first.names());
  }

  @Test
  void joinsColumnsByTheEnclosingOperator() {
    assertThat(where("{`eq`:{`a`:1,`b`:2}}")).isEqualTo(and(eq("a", 1), eq("b", 2)));
    assertThat(where("{`OR`:{`eq`:{`a`:1,`b`:2},`Gt`:{`c`:3}}}"))
        .isEqualTo(or(eq("a", 1), eq("b", 2), gt("c", 3)));
    assertThat(where("{`or`:[{`eq`:{`a`:1,`b`:2}},{`eq`:{`a`:null}}]}"))
        .isEqualTo(or(and(eq("a", 1), eq("b", 2)), eq("a", null)));
    assertThat(where("{}")).isEqualTo(Condition.EVERY_ROW);
  }

  private Condition where(String json) {
    Message message = decode("{TABLE,`action`:`delete`,`entity`:{`where`:" + json + "}}");
    return ((Entity.Where) message.entity()).condition();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {ROW,`action`:`put`,`entity`:{`a`:secret}}                  | malformed JSON near byte
          {ROW,`action`:`put`,`entity`:{`a`:`secret                   | ends too early
          {ROW,`action`:`delete`}{}                                   | one message
          [1]                                                         | must be a JSON object
          {ROW,`action`:`put`,`entiti`:{}}                            | unknown field "entiti"
          {ROW,`action`:`delete`,`action`:`put`}                      | repeats the field "action"
          {ROW,`action`:`upsert`}                                     | unknown action "upsert"
          {ROW,`action`:`put`}                                        | put needs an entity
          {ROW,`action`:`put`,`entity`:`secret`}                      | entity must be a JSON object
          {ROW,`action`:`put`,`entity`:{`id`:8}}                      | differs from the key's
          {ROW,`action`:`put`,`entity`:{`a`:1,`a`:2}}                 | "a" is repeated
          {ROW,`action`:`set`,`entity`:{`value`:`secret`}}            | no action of the store mysql
          {ROW,`action`:`delete`,`entity`:{`where`:{}}}               | takes no entity
          {ROW,`action`:`put`,`entity`:{},`expire_at`:1767225600}     | looks like seconds
          {TABLE,`action`:`put`,`entity`:{}}                          | needs location.key
          {TABLE,`action`:`delete`}                                   | or an entity with where
          {TABLE,`action`:`update`,`entity`:{`set`:{`a`:1}}}          | entity.where is missing
          {TABLE,`action`:`delete`,`entity`:{`where`:{`and`:[]}}}     | and is empty
          {TABLE,`action`:`delete`,`entity`:{`where`:{`or`:[{}]}}}    | is empty
          {TABLE,`action`:`delete`,`entity`:{`where`:{`eq`:{}}}}      | eq is empty
          {TABLE,`action`:`delete`,`entity`:{`where`:{`id`:7}}}       | unknown operator "id"
          {TABLE,`action`:`insert`,`entity`:{`columns`:[`a`],`rows`:[[1,2]]}} | row 1 is not
          {TABLE,`action`:`heartbeat`,`entity`:{`generation`:1}}      | needs the origin
          {`location`:{`store`:`es`,`index`:`i`,`table`:`t`},`action`:`delete`} | has no table
          {`location`:{`store`:`redis`,`key`:`\\ud800`},`action`:`delete`}      | surrogate
          {`location`:{`store`:`es`,`index`:`i`,`id`:1e999999},`action`:`delete`} | digits
          """)
  void namesTheCauseAndNoContent(String json, String cause) {
    assertThatThrownBy(() -> decode(json))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  @Test
  void aLaterVersionIsNoBadRecord() {
    assertThatThrownBy(() -> decode("{`novelty`:[1],ROW,`action`:`merge`,`v`:2}"))
        .isInstanceOf(LaterVersionException.class)
        .hasMessageContaining("upgrade");
  }

  @Test
  void findsTheOriginOfABadMessageAndOfASnapshotsRun() {
    Origin origin = new Origin("東京", 5, 41, 12, Origin.NONE);
    Message end = new Message(new Location.Es("i", null), Action.SNAPSHOT_END, Entity.NONE);
    byte[] encoded = MessageEncoder.encode(end.withOrigin(origin));
    assertThat(new SnapshotRun(new Origin("東京", 5, 0, 12, Origin.NONE)).recognise(encoded))
        .isEqualTo(origin);
    assertThat(new SnapshotRun(new Origin("東京", 5, 0, 1, Origin.NONE)).recognise(encoded)).isNull();
    encoded[encoded.length - 1] = '?';
    assertThat(MessageDecoder.originOf(encoded)).isEqualTo(origin);
  }
}
