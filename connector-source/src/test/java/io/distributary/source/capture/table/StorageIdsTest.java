package io.distributary.source.capture.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.TableName;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StorageIdsTest {
  private static final TableName TABLE = new TableName("d", "t");

  @Test
  void aTableThatIsListedTwiceHasItsIdsOnce() {
    assertThat(listing("1/2", "1/2").of(TABLE)).containsExactly("1/2");
  }

  @Test
  void onlyALossWithoutNewIdsMayBeAnOmission() {
    StorageIds partitions = listing("1/2", "3/4");
    assertThat(listing().hasOnlyLost(TABLE, partitions)).isTrue();
    assertThat(listing("1/2", "1/2").hasOnlyLost(TABLE, partitions)).isTrue();
    assertThat(listing("5/6").hasOnlyLost(TABLE, partitions)).isFalse();
    assertThat(partitions.hasOnlyLost(TABLE, partitions)).isFalse();
    assertThat(listing().hasOnlyLost(TABLE, listing())).isFalse();
  }

  private static StorageIds listing(String... ids) {
    return new StorageIds(Stream.of(ids).map(each -> new StorageIds.Storage("d/t", each)).toList());
  }
}
