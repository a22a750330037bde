package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.SysbenchTables.NAMES;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.bench.BenchOptions;
import io.distributary.harness.Stack;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SysbenchTablesTest {
  @Test
  void theChecksumSeesEachFieldAndAMarkCountsOnlyOnceAllTablesHaveIt() {
    BenchOptions options = new BenchOptions();
    options.records = 400;
    try (CaseServers servers = new CaseServers(Stack.shared(), options)) {
      SysbenchPrimary primary = new SysbenchPrimary(servers);
      SysbenchTables tables = primary.tables;
      Set<String> checksums = new HashSet<>(Set.of(tables.checksum()));
      for (String change :
          List.of(
              "UPDATE sbtest1 SET k = k + 1 WHERE id = 7",
              "UPDATE sbtest2 SET c = 'other' WHERE id = 7",
              "UPDATE sbtest3 SET pad = 'other' WHERE id = 7",
              "UPDATE sbtest4 SET id = 777 WHERE id = 7",
              "DELETE FROM sbtest4 WHERE id = 777")) {
        tables.execute(change);
        assertThat(checksums.add(tables.checksum())).as(change).isTrue();
      }

      int inAll = primary.raiseMark(NAMES);
      int inOne = primary.raiseMark(List.of("sbtest1"));
      assertThat(tables.lowestMark(List.of("sbtest1"))).isEqualTo(inOne).isGreaterThan(inAll);
      assertThat(tables.lowestMark(NAMES)).isEqualTo(inAll);
      tables.execute("DROP TABLE sbtest4");
      assertThat(tables.lowestMark(NAMES)).isZero();
    }
  }
}
