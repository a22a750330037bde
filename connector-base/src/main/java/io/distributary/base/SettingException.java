package io.distributary.base;

import org.apache.kafka.connect.errors.ConnectException;

/** A fatal failure that one setting causes. Validation shows it on that setting. */
public final class SettingException extends ConnectException {
  private static final long serialVersionUID = 1L;

  private final String setting;

  /** The message says what to change, and holds no password. */
  public SettingException(String setting, String message) {
    super(setting + ": " + message);
    this.setting = setting;
  }

  public String setting() {
    return setting;
  }
}
