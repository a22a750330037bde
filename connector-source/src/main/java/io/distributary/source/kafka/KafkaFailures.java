package io.distributary.source.kafka;

import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.source.config.SourceConfig;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;

/** Judges the failures of Kafka's clients, whose messages hold no record's content. */
final class KafkaFailures {
  private KafkaFailures() {}

  static RuntimeException of(String doing, String setting, Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null
        && (cause instanceof ExecutionException || cause.getClass().equals(KafkaException.class))) {
      cause = cause.getCause();
    }
    String text =
        "Cannot " + doing + ": " + cause.getClass().getSimpleName() + ": " + cause.getMessage();
    if (cause instanceof TimeoutException) {
      return new UnavailableException(
          text
              + " Check that the brokers are up, and "
              + SourceConfig.BOOTSTRAP_SERVERS
              + " and kafka.security.protocol.");
    }
    // A broker's name may not resolve while the broker is down.
    if (cause instanceof RetriableException
        || String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap")) {
      return new UnavailableException(text);
    }
    return new SettingException(setting, text);
  }
}
