package io.distributary.cli.installation;

import java.util.Comparator;
import java.util.Map;
import java.util.regex.Pattern;

/** Keeps passwords out of messages that others wrote: a worker, a library or the option parser. */
public final class Secrets {
  private static final String HIDDEN = "[hidden]";
  private static final Pattern SECRET_SETTING =
      Pattern.compile("(?i).*(password|secret|token|\\.key|jaas\\.config)");
  private static final Pattern IN_URL =
      Pattern.compile("(?<=://)[^\\s'\"]*(?=@)|(?i)(?<=password=)[^\\s&;]+");

  private Secrets() {}

  public static String hide(String message) {
    return IN_URL.matcher(message).replaceAll(HIDDEN);
  }

  /** Also hides the passwords among these settings. */
  public static String hide(String message, Map<String, String> settings) {
    // The longest first, in case one holds another.
    return hide(
        settings.entrySet().stream()
            .filter(setting -> SECRET_SETTING.matcher(setting.getKey()).matches())
            .map(setting -> setting.getValue().strip())
            .filter(secret -> !secret.isEmpty() && !Placeholders.isIn(secret))
            .sorted(Comparator.comparingInt(String::length).reversed())
            .reduce(message, (text, secret) -> text.replace(secret, HIDDEN)));
  }
}
