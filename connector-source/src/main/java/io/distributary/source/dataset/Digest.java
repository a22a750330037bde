package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Short names for long texts. They are stored, so the way they are made never changes. */
public final class Digest {
  private Digest() {}

  public static String of(@Nullable Object... parts) {
    UUID hash = UUID.nameUUIDFromBytes(Arrays.toString(parts).getBytes(UTF_8));
    return HexFormat.of().toHexDigits(hash.getLeastSignificantBits());
  }
}
