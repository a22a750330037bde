package io.distributary.sandbox;

import java.io.File;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** What a broker and a Connect worker share: a JVM on Kafka's JARs, and a properties file. */
abstract class KafkaProcess extends ServerProcess {
  private final Properties properties = new Properties();
  private String moreClasses = "";

  KafkaProcess(String name) {
    super(name);
  }

  final void set(String name, Object value) {
    properties.setProperty(name, value.toString());
  }

  /** Puts the folder or JAR that holds this class on the server's class path. */
  final void addClassesOf(Class<?> type) {
    URL place = type.getProtectionDomain().getCodeSource().getLocation();
    moreClasses += File.pathSeparator + Path.of(Io.get(place::toURI));
  }

  final Path writeProperties() {
    Path file = folder().resolve("server.properties");
    Io.run(
        () -> {
          try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
          }
        });
    return file;
  }

  /** The command up to the main class; {@code module} is a Kafka artifact and its version. */
  final ExternalCommand java(String module, String heap) {
    Path jars =
        MavenArtifacts.withDependencies(
            "org.apache.kafka:" + module, "org.slf4j:slf4j-reload4j:1.7.36");
    Path logging =
        Io.write(
            folder().resolve("log4j.properties"),
            Io.resource(KafkaProcess.class, "kafka-log4j.properties"));
    return new ExternalCommand(
            Jvm.JAVA, Jvm.options(), "-Xmx" + heap, "-cp", jars + "/*" + moreClasses)
        // Kafka 4 brings Log4j 2, which is left idle and would complain of its configuration.
        .add("-Dlog4j2.StatusLogger.level=OFF")
        .add("-Dlog4j.configuration=" + logging.toUri(), "-Djava.io.tmpdir=" + folder());
  }
}
