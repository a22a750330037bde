package io.distributary.cli.installation;

/** Names and messages as text that neither steers a terminal nor ends a comment in a script. */
public final class PlainText {
  private PlainText() {}

  public static String line(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+", " ");
  }
}
