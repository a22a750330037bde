package io.distributary.es.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Where a row lies. A key that is too long for an id gets its hash as the id and itself as the
 * routing value, which Elasticsearch stores and returns without a change to the document.
 */
public record DocumentAddress(String index, String id, @Nullable String routing) {
  public static final int LONGEST_ID = 512;

  // No canonical key has a backslash before an h, unless that backslash is itself escaped.
  private static final String HASHED = "\\h";

  public static DocumentAddress of(String index, String key) {
    return fits(key)
        ? new DocumentAddress(index, key, null)
        : new DocumentAddress(index, hash(key), key);
  }

  /** The key from which {@link #of} made this address. */
  public String key() {
    return routing != null && id.startsWith(HASHED) && id.equals(hash(routing)) ? routing : id;
  }

  public static boolean fits(String key) {
    return key.length() <= LONGEST_ID / 3 || key.getBytes(UTF_8).length <= LONGEST_ID;
  }

  public DocumentAddress routedBy(@Nullable String value) {
    return new DocumentAddress(index, id, value);
  }

  private static String hash(String key) {
    return HASHED + sha256(key);
  }

  public static String sha256(String text) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
