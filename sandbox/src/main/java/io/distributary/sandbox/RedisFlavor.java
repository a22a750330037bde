package io.distributary.sandbox;

import java.util.Locale;

/** The servers that speak Redis's protocol, and where each comes from. */
enum RedisFlavor {
  REDIS7,
  REDIS8,
  VALKEY;

  /** The system property {@code sandbox.redis} names it. */
  static RedisFlavor selected() {
    return valueOf(System.getProperty("sandbox.redis", "redis7").toUpperCase(Locale.ROOT));
  }

  /** The machine's or Debian's, whose client serves for all of them. */
  static Program usual() {
    return Program.find("redis-server", "redis-server", "redis-tools");
  }

  ExternalCommand server() {
    return switch (this) {
      case REDIS7 -> usual().command();
      case REDIS8 -> new CondaPackage("Redis", "redis-server", "8.8").command("redis-server");
      case VALKEY -> new CondaPackage("Valkey", "valkey-server", "9.1").command("valkey-server");
    };
  }
}
