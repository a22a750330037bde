import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;

/** Sums lines of "player game points" into two tables: one by player's name, one by game's id. */
public final class Leaderboard {
  private Leaderboard() {}

  /** Takes the broker's address, and the topics of the plays, the players and the games. */
  public static void main(String[] args) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String[]> plays =
        builder.stream(args[1], Consumed.with(Serdes.String(), Serdes.String()))
            .mapValues(line -> line.split(" "));
    sum(plays.selectKey((none, play) -> play[0]), Serdes.String(), args[2]);
    sum(plays.selectKey((none, play) -> Long.valueOf(play[1])), Serdes.Long(), args[3]);

    Properties settings = new Properties();
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]);
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "leaderboard-" + args[1]);
    settings.put(StreamsConfig.DEFAULT_DSL_STORE_CONFIG, StreamsConfig.IN_MEMORY);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 100);
    KafkaStreams streams = new KafkaStreams(builder.build(), settings);
    Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
    streams.start();
    System.out.println("Summing " + args[1]);
  }

  /** A sum that falls to zero leaves the table, which Kafka Streams writes as a tombstone. */
  private static <K> void sum(KStream<K, String[]> plays, Serde<K> keys, String topic) {
    plays
        .mapValues(play -> Long.valueOf(play[2]))
        .groupByKey(Grouped.with(keys, Serdes.Long()))
        .reduce(Long::sum)
        .filter((key, points) -> points != 0)
        .mapValues(points -> "{\"points\": " + points + "}")
        .toStream()
        .to(topic, Produced.with(keys, Serdes.String()));
  }
}
