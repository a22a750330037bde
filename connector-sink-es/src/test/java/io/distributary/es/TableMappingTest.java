package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sink.testing.SinkDriver;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How MySQL tables become indices. */
class TableMappingTest extends SinkFixture {
  /** A type, an extreme value, and the subfield in which a term finds exactly that value. */
  private record Extreme(String type, String value, String subfield) {}

  private static final List<Extreme> EXTREMES =
      List.of(
          new Extreme("tinyint", "-128", ""),
          new Extreme("int unsigned", "4294967295", ""),
          new Extreme("bigint", "-9223372036854775808", ""),
          new Extreme("bigint unsigned", "9007199254740993", ""),
          new Extreme("BIGINT(20) UNSIGNED", "18446744073709551615", ".exact"),
          new Extreme("bit(64)", "18446744073709551615", ".exact"),
          new Extreme("year", "2155", ""),
          new Extreme("decimal(12,2)", "12.30", ""),
          new Extreme("decimal(65,30)", "-" + "9".repeat(35) + "." + "9".repeat(30), ".exact"),
          new Extreme("float", "3.4028235E38", ""),
          new Extreme("double", "-1.7976931348623157E308", ""),
          new Extreme("date", "'1000-01-01'", ""),
          new Extreme("datetime", "'9999-12-31T23:59:59'", ""),
          new Extreme("datetime(6)", "'1000-01-01T00:00:00.000001'", ".exact"),
          new Extreme("timestamp(6)", "'2038-01-19T03:14:07.999999Z'", ""),
          new Extreme("time(6)", "'-838:59:59.000001'", ""),
          new Extreme("varchar(20)", "'東京 🎮'", ".keyword"),
          new Extreme("varchar(20)", "'0000-00-00'", ".keyword"),
          new Extreme("enum('a','b c')", "'b c'", ""),
          new Extreme("set('a','b')", "'a,b'", ".keyword"),
          new Extreme("varbinary(4)", "'AP8='", ""),
          new Extreme("point", "'AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA=='", ""),
          new Extreme("inet6", "'::1'", ""));

  @Test
  void everyTypeArrivesExactlyAndIsSearchable() {
    sendColumns(
        Stream.concat(
                Stream.of("id int", "text longtext", "blob longblob"),
                columns().mapToObj(i -> "c" + i + " " + EXTREMES.get(i).type()))
            .toArray(String[]::new));
    String row =
        columns()
            .mapToObj(i -> "'c" + i + "':" + EXTREMES.get(i).value())
            .collect(
                Collectors.joining(
                    ",", "{'text':'%1$s end','blob':'%1$s',".formatted("A".repeat(40_000)), "}"));
    sendRow(1, row);
    sendRow(2, "{'id':2,'c3':9007199254740992,'c0':null}");
    sink().start().catchUp();

    assertThat(documents().get("1")).isEqualTo(json(row));
    assertThat(found("{'match':{'text':'end'}}")).containsExactly("1");
    assertThat(found("{'range':{'c11':{'lt':'1001-01-01'}}}")).containsExactly("1");
    for (int i = 0; i < EXTREMES.size(); i++) {
      Extreme extreme = EXTREMES.get(i);
      String term = "'" + extreme.value().replace("'", "") + "'";
      assertThat(found("{'term':{'c%d%s':%s}}".formatted(i, extreme.subfield(), term)))
          .as(extreme.type())
          .containsExactly("1");
    }
  }

  private static IntStream columns() {
    return IntStream.range(0, EXTREMES.size());
  }

  @Test
  void valuesAreRespelledAlsoAfterARestart() {
    sendColumns("id int", "day date", "at datetime", "stamp timestamp", "flag tinyint(1)");
    SinkDriver sink = sink().start().catchUp();
    sink.stop();
    sendRow(1, "{'day':'0000-00-00','at':'0000-00-00 00:00:00','stamp':'0000-00-00T00:00:00Z'}");
    sendRow(2, "{'day':'2026-03-00','at':'2026-03-01 10:00:00','flag':true}");
    sendRow(3, "{'stamp':'2026-03-02 00:00:00+08:00'}");
    sink.start().catchUp();
    assertThat(documents())
        .containsEntry("1", json("{'day':null,'at':null,'stamp':null}"))
        .containsEntry("2", json("{'day':null,'at':'2026-03-01T10:00:00','flag':1}"));
    assertThat(found("{'term':{'stamp':'2026-03-01T16:00:00Z'}}")).containsExactly("3");
  }

  @Test
  void aZeroDateIsNullInAFieldThatWasMappedDynamically() {
    sendRow(1, "{'day':'2026-03-01'}");
    sendRow(2, "{'day':'0000-00-00'}");
    sink().start().catchUp();
    assertThat(documents()).containsEntry("2", json("{'day':null}"));
  }

  @Test
  void columnsMayHaveDotsAndReservedNames() {
    sendColumns("id int", "_id int", "_id_ int", "_source text", "a int", "a.b date", "_own int");
    sendRow(1, "{'_id':5,'_id_':6,'_source':'web','a':1,'a.b':'0000-00-00','_own':2}");
    sink().start().catchUp();
    assertThat(documents().get("1"))
        .isEqualTo(json("{'_id_':5,'_id__':6,'_source_':'web','a':1,'a.b':null,'_own':2}"));
    assertThat(found("{'term':{'_id_':5}}")).containsExactly("1");
  }

  @Test
  void aWideTableFits() {
    sendColumns(IntStream.range(0, 600).mapToObj(i -> "c" + i + " text").toArray(String[]::new));
    sink().start().catchUp();
    assertThat(mappings().path("properties")).hasSize(600);
  }

  @Test
  void changedTypesFlow() {
    sendColumns("id int", "code int", "price int", "big int", "day date", "doc text", "gone int");
    sendRow(1, "{'code':7,'price':12,'day':'2026-03-01','doc':'x','gone':1}");
    sendColumns(
        "id int",
        "code text",
        "price decimal(30,2)",
        "big bigint unsigned",
        "day text",
        "doc json");
    String row =
        "{'code':'abc','price':12.50,'big':18446744073709551615,'day':'0000-00-00','doc':{'a':'y'}}";
    sendRow(2, row);
    sendColumns("id int", "code json", "price date", "big text", "day json", "doc int");
    String later = "{'code':{'a':[true]},'price':'2026-03-01','big':'z','day':[true],'doc':5}";
    sendRow(3, later);
    sink().start().catchUp();

    assertThat(documents()).containsEntry("2", json(row)).containsEntry("3", json(later));
    assertThat(found("{'match':{'code.as_text':'abc'}}")).containsExactly("2");
    assertThat(found("{'term':{'price.as_double':12.5}}")).containsExactly("2");
    assertThat(found("{'term':{'price':12}}")).containsExactly("1");
    assertThat(found("{'term':{'gone':1}}")).containsExactly("1");
  }

  @Test
  void theUsersMappingsAndTemplatesWin() {
    SharedNode.send(
        "PUT",
        "/_index_template/" + name,
        """
        {'index_patterns':['%s'],'template':{'settings':{'number_of_shards':2},'mappings':{
          'dynamic_templates':[{'codes':{'match':'*_code','mapping':{'type':'keyword'}}}],
          'properties':{'title':{'type':'keyword'},'paid':{'type':'boolean'},
                        'items':{'type':'nested'}}}}}"""
            .formatted(name));
    sendColumns(
        "id int", "title text", "paid tinyint(1)", "items json", "zip_code text", "doc json");
    sendRow(1, "{'title':'A B','paid':1,'items':[{'n':1}],'zip_code':'x','doc':{'a':'fun'}}");
    sink().start().catchUp();

    assertThat(mappings().at("/properties/title")).isEqualTo(json("{'type':'keyword'}"));
    assertThat(mappings().at("/properties/zip_code")).isEqualTo(json("{'type':'keyword'}"));
    assertThat(found("{'term':{'paid':true}}")).containsExactly("1");
    assertThat(found("{'nested':{'path':'items','query':{'term':{'items.n':1}}}}")).hasSize(1);
    assertThat(found("{'match':{'doc.a':'fun'}}")).containsExactly("1");
    assertThat(setting("number_of_shards")).isEqualTo("2");
    assertThat(setting("gc_deletes")).isEqualTo("10m");
  }

  @Test
  void anIndexThatWasCreatedWithSettingsAloneTakesJson() {
    SharedNode.send("PUT", "/" + name, "{'settings':{'number_of_shards':2}}");
    sendColumns("id int", "doc json");
    sendRow(1, "{'doc':{'a':1}}");
    sink().start().catchUp();
    assertThat(documents()).containsEntry("1", json("{'doc':{'a':1}}"));
  }

  @Test
  void anUnknownTypeIsABadRecord() {
    sendColumns("id int", "price money");
    assertThat(sink().start().awaitFailure()).hasMessageContainingAll("\"price\"", "MySQL type");
  }
}
