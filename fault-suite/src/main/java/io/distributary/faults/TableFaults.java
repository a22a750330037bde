package io.distributary.faults;

import io.distributary.harness.RandomWorkload;
import io.distributary.sandbox.Await;
import java.util.List;
import java.util.Random;

/** What an application's migrations and jobs do to the source's tables. */
record TableFaults(SeedPipeline pipeline, Random random) {
  /** Never the ledger, since a snapshot would mend whatever an earlier fault did wrong there. */
  private static final List<String> CHANGEABLE =
      List.of(RandomWorkload.ACCOUNTS, RandomWorkload.ITEMS);

  private static final long BETWEEN_STATEMENTS_MS = 300;
  private static final int LONGEST_LOCK_MS = 3_000;

  /** Changes rows or their shape behind the binlog's row events. */
  Fault ddl() {
    String table = pick(CHANGEABLE);
    String fresh = freshName();
    String alter = "ALTER TABLE " + table;
    String add = alter + " ADD COLUMN " + fresh + " INT DEFAULT 7";
    Fault fault =
        switch (random.nextInt(5)) {
          case 0 -> sql("ADD COLUMN to " + table, add);
          case 1 -> sql("ADD and DROP COLUMN in " + table, add, alter + " DROP COLUMN " + fresh);
          case 2 ->
              sql(
                  "ADD and RENAME COLUMN in " + table,
                  add,
                  alter + " RENAME COLUMN %1$s TO %1$s_b".formatted(fresh));
          case 3 -> sql("TRUNCATE " + table, "TRUNCATE " + table);
          default -> swap(table, fresh);
        };
    return fault.doubting(SeedPipeline.datasetsReading(table));
  }

  Fault harmlessDdl() {
    String table = pick(SeedPipeline.TABLES);
    String fresh = freshName();
    String column = SeedPipeline.numberColumnOf(table);
    String alter = "ALTER TABLE " + table;
    return switch (random.nextInt(5)) {
      case 0 ->
          sql(
              "ADD and DROP INDEX in " + table,
              alter + " ADD INDEX %s (%s)".formatted(fresh, column),
              alter + " DROP INDEX " + fresh);
      case 1 -> sql("COMMENT on " + table, alter + " COMMENT '" + fresh + "'");
      case 2 ->
          sql(
              "CREATE VIEW on " + table,
              "CREATE VIEW %s AS SELECT * FROM %s".formatted(fresh, table));
      case 3 ->
          sql(
              "DDL on a table with a column named " + table,
              "CREATE TABLE " + fresh + " (id INT PRIMARY KEY)",
              "ALTER TABLE %s ADD %s INT".formatted(fresh, table),
              "DROP TABLE " + fresh);
      // Triggers cannot tell a rebuild from a TRUNCATE, and no earlier view can read the new table.
      default ->
          sql("OPTIMIZE " + table, "OPTIMIZE TABLE " + table)
              .doubting(
                  pipeline.usesTriggers
                      ? SeedPipeline.datasetsReading(table)
                      : SeedPipeline.cascadingThrough(table));
    };
  }

  /** A cascade's rows cannot be named in a table that is locked right after it. */
  Fault lock() {
    String table = pick(SeedPipeline.TABLES);
    int forMs = random.nextInt(LONGEST_LOCK_MS);
    return sql(
            "lock %s for %d ms".formatted(table, forMs),
            "LOCK TABLES " + table + " WRITE; DO SLEEP(" + forMs / 1000.0 + ")")
        .doubting(SeedPipeline.cascadingThrough(table));
  }

  private Fault swap(String table, String fresh) {
    Fault swap =
        sql(
            "swap " + table + " for a table with other rows",
            "CREATE TABLE %s LIKE %s".formatted(fresh, table),
            "INSERT INTO %s SELECT * FROM %s ORDER BY 2 LIMIT 400".formatted(fresh, table),
            "RENAME TABLE %2$s TO %1$s_old, %1$s TO %2$s".formatted(fresh, table),
            "DROP TABLE " + fresh + "_old");
    return Fault.of(
        swap.description(),
        Component.SOURCE,
        () -> {
          swap.strike().run();
          Await.untilAsserted(pipeline::installTriggers);
        });
  }

  /** Each step runs on a connection of its own, and may have several statements. */
  private Fault sql(String description, String... steps) {
    return Fault.of(
        description,
        Component.SOURCE,
        () -> {
          for (String step : steps) {
            // A deadlock with the writers rolls the statement back.
            Await.untilAsserted(
                () ->
                    pipeline
                        .servers
                        .source()
                        .execute(("USE " + pipeline.name + "; " + step).split("; ", -1)));
            Thread.sleep(BETWEEN_STATEMENTS_MS);
          }
        });
  }

  /** A name of its own makes each statement valid in whichever order the faults strike. */
  private String freshName() {
    return "c" + random.nextInt(Integer.MAX_VALUE);
  }

  private String pick(List<String> tables) {
    return tables.get(random.nextInt(tables.size()));
  }
}
