package io.distributary.sink.input;

import io.distributary.base.SettingException;
import io.distributary.sink.config.SinkConfig;

/** Chooses the format that a sink's settings name. */
public final class InputFormats {
  private InputFormats() {}

  public static InputFormat of(SinkConfig config) {
    if (config.inputFormat() != SinkConfig.Format.PROTOCOL) {
      throw new SettingException(SinkConfig.INPUT_FORMAT, "this release reads only protocol");
    }
    return new ProtocolFormat();
  }
}
