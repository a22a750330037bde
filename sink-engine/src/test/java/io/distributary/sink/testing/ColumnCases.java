package io.distributary.sink.testing;

import static io.distributary.sink.input.InputFixture.envelope;
import static io.distributary.sink.input.InputFixture.event;
import static io.distributary.sink.input.InputFixture.eventSchema;
import static io.distributary.sink.input.InputFixture.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sink.state.Phase;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The part of {@link SinkContract} on the choice of columns, overrides and settings' names. */
public abstract class ColumnCases extends OneDatasetCases {
  ColumnCases(SinkContract store) {
    super(store);
  }

  private Map<String, Map<String, String>> idsOnly() {
    return feed.expected().keySet().stream()
        .collect(Collectors.toMap(id -> id, id -> Map.of("id", id)));
  }

  @Test
  void aChangeOfColumnsRewritesTheRowsThatAreThereAndMissesNoDelete() {
    partitions(2);
    SinkDriver sink = live(store.sink(topic).set("snapshot.mode", "verify"));
    sink.stop();
    feed.change(3, null).snapshot();

    sink.set("columns.exclude", name.toUpperCase(Locale.ROOT) + ".A").start().catchUp();
    assertThat(store.rows(name)).isEqualTo(idsOnly());
    feed.change(21, "new").snapshot();
    sink.catchUp();
    assertThat(store.rows(name)).isEqualTo(idsOnly());
    assertThat(sink.states()).allMatch(state -> state.phase() == Phase.LIVE && state.drift() == 0);

    assertLiveAndEqual(sink.set("columns.exclude", "").start());
  }

  @Test
  void aTablesOverridesWinOverTheSinksSettings() {
    feed.snapshot();
    store
        .sink(topic)
        .set("target.format", "unused")
        .set("table." + name + ".columns.include", "id, b")
        .set("table.shop." + name + ".target.format", "${table}_v2")
        .start()
        .catchUp();

    assertThat(store.rows(name + "_v2")).isEqualTo(idsOnly());
  }

  @Test
  void aProducersActionsLoseTheExcludedColumns() {
    String at = "{'location':{'store':'mysql','db':'shop','table':'" + name + "'},'action':";
    String schema =
        "'schema','entity':{'key':['id'],'columns':[{'name':'id','type':'int'},"
            + "{'name':'a','type':'text'},{'name':'b','type':'text'}]}}";
    for (String rest :
        new String[] {
          schema,
          "'insert','entity':{'columns':['id','a','b'],'rows':[[1,'x','secret'],[2,'x','secret']]}}",
          "'update','entity':{'set':{'a':'y','b':'secret'},'where':{'eq':{'id':1}}}}",
          "'update','entity':{'set':{'b':'secret'},'where':{'eq':{'id':2}}}}",
          "'delete','entity':{'where':{'eq':{'b':'secret'}}}}",
          "'sql','entity':{'template':'update " + name + " set b = 1'}}"
        }) {
      topic.send(0, null, json(at + rest));
    }
    SinkDriver sink = store.sink(topic).set("columns.exclude", "b").set("errors.tolerance", "all");
    sink.start().catchUp();

    assertThat(store.rows(name))
        .isEqualTo(Map.of("1", Map.of("id", "1", "a", "y"), "2", Map.of("id", "2", "a", "x")));
    assertThat(sink.deadLetters())
        .extracting(SinkDriver.DeadLetter::offset)
        .containsExactly(4L, 5L);
  }

  @Test
  void anExcludedColumnOfAnEventIsNeitherWrittenNorJudged() {
    String created = event("c", null, "{'id':1,'a':'__debezium_unavailable_value'}");
    topic.send(
        0,
        json("{'id':1}"),
        json(envelope(eventSchema(InputCases.ROW), created.replace("orders", name))));
    store.sink(topic).set("input.format", "debezium").set("columns.exclude", "a").start().catchUp();

    assertThat(store.rows(name)).isEqualTo(Map.of("1", Map.of("id", "1")));
  }

  @Test
  void rowsWithoutSnapshotsAreRewrittenOnlyWhenTheUserSaysSo() {
    topic.send(0, json("1"), json(envelope(InputCases.ROW, "{'id':1,'a':'x'}")));
    SinkDriver sink = store.sink(topic).set("input.format", "rows").start().catchUp();

    assertThat(sink.set("columns.include", "id").start().awaitFailure())
        .hasMessageContainingAll("target.existing", "replace", "keep");
    assertThat(store.rows(name)).isEqualTo(Map.of("1", Map.of("id", "1", "a", "x")));

    topic.send(0, json("2"), json(envelope(InputCases.ROW, "{'id':2,'a':'x'}")));
    sink.set("target.existing", "replace").start().catchUp();
    assertThat(store.rows(name)).isEqualTo(Map.of("1", Map.of("id", "1"), "2", Map.of("id", "2")));
  }

  @ParameterizedTest
  @CsvSource({
    "key.fields, a, dataset.NAME.key",
    "columns.exclude, aa, the nearest is \"a\"",
    "columns.include, other.a, names no column of",
    "table.#x.columns.exclude, a, none of the topics"
  })
  void aSettingThatADatasetShowsToBeInVainStopsTheTask(String setting, String value, String why) {
    feed.snapshot();
    String given = setting.replace("#", name);

    assertThat(store.sink(topic).set(given, value).start().awaitFailure())
        .hasMessageContainingAll(given, why);
    assertThat(store.rows(name)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "columns.exlude, x, columns.exclude",
    "colums.include, x, columns.include",
    "Target.Format, x, target.format",
    "connection.username, x, connection.user",
    "table.shop.users.target.formt, x, table.shop.users.target.format",
    "table.users.target.format, ${key.id}, the placeholders are"
  })
  void validationNamesTheNearestSetting(String setting, String value, String hint) {
    Map<String, String> settings = new HashMap<>(store.settings());
    settings.put("key.converter.schemas.enable", "true");
    settings.put(setting, value);

    assertThat(store.connector().validate(settings).configValues())
        .filteredOn(result -> !result.errorMessages().isEmpty())
        .allMatch(result -> result.errorMessages().get(0).contains(hint))
        .extracting(ConfigValue::name)
        .containsExactly(setting);
  }
}
