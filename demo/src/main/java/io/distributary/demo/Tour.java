package io.distributary.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.Config;
import io.distributary.harness.Project;
import io.distributary.harness.Scenario;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Io;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Runs the game-review example, changes its tables, and prints what the three copies hold. It ends
 * with the {@link LeaderboardTour}.
 */
final class Tour {
  static final String VIEW = "game_index";

  private final Scenario scenario;
  private final PrintStream out;
  private final Config example = Config.parse(exampleFile("source.properties"));
  private final String query = Objects.requireNonNull(example.get("dataset." + VIEW + ".query"));

  Tour(Scenario scenario, PrintStream out) {
    this.scenario = scenario;
    this.out = out;
  }

  void run() {
    scenario.sql(exampleFile("schema.sql").strip().split(";\\s*"));
    scenario.sql(
        "INSERT INTO games (id, title) VALUES (1, 'River Run'), (2, 'Delta Quest')",
        "INSERT INTO reviews (id, game_id, score, comment)"
            + " VALUES (1, 1, 4, 'Flows well'), (2, 1, 2, 'Shallow'), (3, 2, 5, '最高')");
    scenario.start("source", example.without("name").with(scenario.source()));
    scenario.startSinks(VIEW);

    heading("A source publishes this query on games and reviews, and three sinks copy it");
    out.println("  " + query);
    show();
    change(
        "A new review",
        "INSERT INTO reviews (id, game_id, score, comment) VALUES (4, 2, 4, 'Deep')");
    change("A renamed game", "UPDATE games SET title = 'River Run II' WHERE id = 1");
    change("A deleted review", "DELETE FROM reviews WHERE id = 2");
    change("A game loses its last review", "DELETE FROM reviews WHERE game_id = 2");
    new LeaderboardTour(scenario, out).run();
  }

  private void change(String title, String sql) {
    heading(title);
    out.println("  " + sql);
    scenario.sql(sql);
    show();
  }

  /** Waits until each copy equals the query's result, and prints the copy. */
  private void show() {
    StoredRows expected = scenario.query(query, "id");
    UnaryOperator<StoredRows> sorted = rows -> rows.withSortedArray("comments");
    out.println();
    for (TargetStore store : TargetStore.values()) {
      scenario.awaitCopy(store, VIEW, expected, sorted);
      String label = store.title();
      for (JsonNode row : sorted.apply(scenario.copy(store, VIEW)).byId().values()) {
        out.printf(
            Locale.ROOT,
            "  %-14s id=%s  title=%s  cnt=%s  avg_score=%.1f  comments=%s%n",
            label,
            row.path("id").asText(),
            row.path("title").asText(),
            row.path("cnt").asText(),
            row.path("avg_score").asDouble(),
            row.path("comments"));
        label = "";
      }
    }
  }

  private void heading(String title) {
    out.println("\n== " + title);
  }

  private static String exampleFile(String name) {
    return Io.get(() -> Files.readString(Project.ROOT.resolve("examples/game-search/" + name)));
  }
}
