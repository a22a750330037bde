package io.distributary.cli.installation;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/** Fills in {@code ${provider:path:key}}, as a worker does, but on this machine. */
final class Placeholders {
  static final String PROVIDERS = AbstractConfig.CONFIG_PROVIDERS_CONFIG;

  /** Kafka's own providers, under the names that they usually have. */
  static final Map<String, String> USUAL_PROVIDERS =
      Map.of(
          PROVIDERS,
          "file,env,dir,directory",
          PROVIDERS + ".file.class",
          FileConfigProvider.class.getName(),
          PROVIDERS + ".env.class",
          EnvVarConfigProvider.class.getName(),
          PROVIDERS + ".dir.class",
          DirectoryConfigProvider.class.getName(),
          PROVIDERS + ".directory.class",
          DirectoryConfigProvider.class.getName());

  private Placeholders() {}

  static boolean isIn(String value) {
    return ConfigTransformer.DEFAULT_PATTERN.matcher(value).find();
  }

  /** Leaves those whose provider or key is unknown. */
  static Map<String, String> fill(Map<String, String> settings, Map<String, String> providers) {
    return new HashMap<>(
        new AbstractConfig(new ConfigDef(), settings, providers, false).originalsStrings());
  }
}
