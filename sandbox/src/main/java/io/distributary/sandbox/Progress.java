package io.distributary.sandbox;

/** Tells whoever waits what takes the time. */
final class Progress {
  private Progress() {}

  static void report(String message) {
    System.err.println("[sandbox] " + message);
  }
}
