package io.distributary.base;

import org.apache.kafka.connect.errors.ConnectException;

/** A fatal failure that one setting causes. Validation shows it on that setting. */
public final class SettingException extends ConnectException {
  private static final long serialVersionUID = 1L;

  private final String setting;
  private final String reason;

  /** The message says what to change, and holds no password. */
  public SettingException(String setting, String message) {
    super(setting + ": " + message);
    this.setting = setting;
    this.reason = message;
  }

  public String setting() {
    return setting;
  }

  /** The same failure, of a setting that was given under another name. */
  public SettingException renamed(String other) {
    return new SettingException(other, reason);
  }

  public SettingException adding(String sentence) {
    return new SettingException(setting, reason + ". " + sentence);
  }
}
