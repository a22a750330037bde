package io.distributary.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The servers that speak Elasticsearch's API: where each comes from and how it is started. */
public enum SearchFlavor {
  /** The build for integration tests: no {@code GET /}, scripts, processors, joins or API keys. */
  ELASTICSEARCH_8("Elasticsearch", "8.19.21", 17),

  /** Maven Central has its libraries and no distribution, so a launcher of ours starts a node. */
  ELASTICSEARCH_9("Elasticsearch", "9.5.3", 25) {
    @Override
    Path distribution() {
      return Cache.folder("elasticsearch-9-node", "Assembling Elasticsearch 9", this::assemble);
    }

    private void assemble(Path home) throws IOException {
      Path libraries =
          MavenArtifacts.withDependencies("org.elasticsearch:elasticsearch:" + version());
      new ExternalCommand("cp", "-r", libraries, home.resolve("lib")).run();
      new ExternalCommand(
              "cp",
              "-r",
              ELASTICSEARCH_8.distribution().resolve("lib/platform"),
              home.resolve("lib"))
          .run();
      addModule(home, "transport-netty4", "transport.netty4.Netty4Plugin");
      Files.createDirectories(home.resolve("config"));
      Files.createDirectories(home.resolve("plugins"));
      Io.write(home.resolve(LAUNCHER), Io.resource(SearchFlavor.class, LAUNCHER + ".txt"));
    }

    @Override
    List<Object> program(Path home, String name) {
      String platform = System.getProperty("os.arch").equals("amd64") ? "x64" : "aarch64";
      return List.of(
          javaHome().resolve("bin/java"),
          "@" + home.resolve("config/jvm.options"),
          "--enable-native-access=ALL-UNNAMED",
          // The native libraries are those of 8, which has other functions for vectors.
          "-Dorg.elasticsearch.nativeaccess.enableVectorLibrary=false",
          "-Des.nativelibs.path=" + home.resolve("lib/platform/linux-" + platform),
          "-cp",
          home.resolve("lib") + "/*",
          home.resolve(LAUNCHER));
    }
  },

  /** The build for integration tests, with the modules for shapes, processors and joins added. */
  OPENSEARCH_2("OpenSearch", "2.19.6", 17) {
    @Override
    Path distribution() {
      Path bare = super.distribution();
      return Cache.folder(
          "opensearch-2-node",
          "Assembling OpenSearch 2",
          home -> {
            new ExternalCommand("cp", "-r", bare + "/.", home).run();
            addModule(home, "geo", "geo.GeoModulePlugin");
            addModule(home, "ingest-common", "ingest.common.IngestCommonPlugin");
            addModule(home, "parent-join-client", "join.ParentJoinPlugin");
          });
    }
  },

  OPENSEARCH_3("OpenSearch", "3.5.0", 21) {
    @Override
    List<String> jvmOptions() {
      return List.of(
          "-javaagent:agent/opensearch-agent.jar", "--add-opens=java.base/java.nio=ALL-UNNAMED");
    }
  };

  /** The system property that picks the flavor, such as {@code opensearch-3}. */
  public static final String PROPERTY = "sandbox.search";

  /** The system property that names a JDK for a flavor that needs a later one than the tests'. */
  public static final String JAVA_HOME = "sandbox.search.java";

  private static final String LAUNCHER = "NodeLauncher.java";

  private final String title;
  private final String version;
  private final int java;

  SearchFlavor(String title, String version, int java) {
    this.title = title;
    this.version = version;
    this.java = java;
  }

  public static SearchFlavor selected() {
    String name = System.getProperty(PROPERTY, ELASTICSEARCH_8.name());
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  public boolean isOpenSearch() {
    return title.equals("OpenSearch");
  }

  public String version() {
    return version;
  }

  String title() {
    return title;
  }

  /** As the server's files and packages spell it. */
  String product() {
    return title.toLowerCase(Locale.ROOT);
  }

  Path distribution() {
    return MavenArtifacts.unpacked(
            "org.%1$s.distribution.integ-test-zip:%1$s:%2$s:zip".formatted(product(), version))
        .resolve(product() + "-" + version);
  }

  List<Object> program(Path home, String name) {
    return List.of("bash", home.resolve("bin").resolve(name));
  }

  List<String> jvmOptions() {
    return List.of();
  }

  Path javaHome() {
    if (Runtime.version().feature() >= java) {
      return Jvm.HOME;
    }
    String other = System.getProperty(JAVA_HOME);
    if (other == null) {
      throw new SandboxException(
          "%s %s needs Java %d: give its folder in -D%s."
              .formatted(title, version, java, JAVA_HOME));
    }
    return Path.of(other);
  }

  /** Makes a module of an artifact, with those of its libraries that the server lacks. */
  void addModule(Path home, String artifact, String plugin) throws IOException {
    Path module = Files.createDirectories(home.resolve("modules").resolve(artifact));
    Set<String> present = new HashSet<>();
    Io.list(home.resolve("lib")).forEach(jar -> present.add(withoutVersion(jar)));
    String coordinate = "org.%s.plugin:%s:%s".formatted(product(), artifact, version);
    for (Path jar : Io.list(MavenArtifacts.withDependencies(coordinate))) {
      if (jar.toString().endsWith(".jar") && !present.contains(withoutVersion(jar))) {
        Files.copy(jar, module.resolve(jar.getFileName()));
      }
    }
    Io.write(
        module.resolve("plugin-descriptor.properties"),
        """
        name=%1$s
        description=%1$s
        classname=org.%2$s.%3$s
        version=%4$s
        %2$s.version=%4$s
        java.version=%5$d
        """
            .formatted(artifact, product(), plugin, version, java));
  }

  private static String withoutVersion(Path jar) {
    return jar.getFileName().toString().replaceFirst("-\\d.*", "");
  }
}
