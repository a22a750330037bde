package io.distributary.sink.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.protocol.Key;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NameTemplateTest {
  @Test
  void readsPlaceholdersAsUsersWriteThemAndNeverInAValue() {
    NameTemplate template = NameTemplate.parse("{${ DB }}/${table}:${Key. E mail }-${key.ID}");

    assertThat(template.keyColumns()).containsExactly("E mail", "ID");
    assertThat(NameTemplate.parse(template.toString())).isEqualTo(template);
    assertThat(
            template.bind("shop", "${db}", "t").render(Key.of(Map.of("id", 7.0, "e mail", "a:$1"))))
        .isEqualTo("{shop}/${db}:a:$1-7");
  }

  @Test
  void aColumnOutsideTheKeyIsNamed() {
    assertThatThrownBy(() -> NameTemplate.parse("${key.email}").render(Key.of(Map.of("id", 7))))
        .hasMessageContainingAll("email", "id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"user:${id}", "${key.}", "${key.id", "${value.email}"})
  void refusesAnUnknownPlaceholder(String text) {
    assertThatThrownBy(() -> NameTemplate.VALIDATOR.ensureValid("setting", text))
        .hasMessageContaining("${key.COLUMN}");
  }
}
