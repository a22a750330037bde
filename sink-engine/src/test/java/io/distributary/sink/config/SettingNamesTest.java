package io.distributary.sink.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.base.SettingNames;
import io.distributary.base.Validation;
import io.distributary.sink.testing.NoStoreType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

class SettingNamesTest {
  private static List<String> errors(String... names) {
    Map<String, String> given = new HashMap<>();
    List.of(names).forEach(name -> given.put(name, "x"));
    Validation validation = new Validation(new ConfigDef(), given);
    new SettingNames(SinkConfig.definition(new NoStoreType()).names())
        .reserving("topic", "tables")
        .withFamily("table.", List.of("key.fields"))
        .passingOn("kafka.", List.of("security.protocol"))
        .check(given, validation);
    return validation.reply().configValues().stream()
        .flatMap(value -> value.errorMessages().stream())
        .toList();
  }

  @Test
  void connectsOwnSettingsAndVendorsPass() {
    assertThat(
            errors(
                "name",
                "topics",
                "topics.regex",
                "tasks.max",
                "key.converter",
                "key.converter.schema.registry.url",
                "topic.creation.default.partitions",
                "transforms.a.type",
                "errors.tolerance",
                "consumer.override.max.poll.records",
                "confluent.license",
                "table.cdc.shop.users.key.fields",
                "kafka.security.protocol",
                "kafka.my.interceptor.option"))
        .isEmpty();
  }

  @Test
  void eachSlipGetsTheNearestName() {
    assertThat(errors("input_format", "kafka.securty.protocol", "tables.users.key.fields"))
        .map(error -> error.substring(error.lastIndexOf(' ') + 1))
        .containsExactly("input.format", "kafka.security.protocol", "table.users.key.fields");
  }
}
