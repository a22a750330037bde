package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Decodes oversized messages in a JVM of its own, whose heap holds one of them a few times. */
class LimitsTest {
  private static final String AT = "{'location':{'store':'mysql','db':'d','table':'t'";
  private static final String PUT = AT + ",'key':{'id':1}},'action':'put','entity':";
  private static final String WHERE = AT + "},'action':'delete','entity':{'where':";
  private static final int FULL = Limits.MESSAGE_BYTES - 1000;

  @Test
  void messagesPastTheLimitsAreRefusedInASmallHeap() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java,
                "-Xmx96m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                LimitsTest.class.getName())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(new String(process.getInputStream().readAllBytes(), UTF_8).lines())
          .zipSatisfy(
              List.of(
                  "the limit is",
                  "levels deep",
                  "levels deep",
                  "32 levels deep",
                  "1000 digits",
                  "1000 digits",
                  "names of",
                  "more than 100000 fields",
                  "more than 100000 fields",
                  "more than 100000 comparisons",
                  "more than 100000 names",
                  "accepted",
                  "accepted"),
              (line, cause) -> assertThat(line).contains(cause));
    } finally {
      process.destroyForcibly();
    }
  }

  public static void main(String[] args) {
    decode(filled(PUT + "{'a':'", "x", "'}}", Limits.MESSAGE_BYTES + 1000));
    decode(filled(PUT + "{'a':", "[", "", FULL));
    decode(filled("{'meta':", "{'a':", "", FULL));
    decode(
        filled(WHERE + "{'not':".repeat(40) + "{'eq':{'a':'", "x", "'}}" + "}".repeat(42), 9000));
    decode(filled(PUT + "{'a':", "9", "}}", FULL));
    decode(json(AT + ",'key':{'id':1e999999999}},'action':'delete'}"));
    decode(filled(PUT + "{'", "n", "':1}}", FULL));
    decode(filled(PUT + "{", "'a':1,", "'b':1}}", FULL));
    decode(filled(AT + ",'key':{", "'a':1,", "'b':1}},'action':'delete'}", FULL));
    decode(filled(WHERE + "{'or':[", "{'eq':{'a':1}},", "{'eq':{'a':1}}]}}}", FULL));
    decode(filled(PUT + "{},'json_nulls':[", "'a',", "'a']}", FULL / 4));
    decode(filled(PUT + "{'a':'", "x", "'}}", FULL));
    decode(filled(PUT + "{'a':[", "1,", "1]}}", FULL));
  }

  private static void decode(byte[] message) {
    try {
      new MessageDecoder().decode(message);
      System.out.println("accepted");
    } catch (BadRecordException e) {
      System.out.println(e.getMessage());
    }
  }

  /** About {@code size} bytes, by repeating the middle. */
  private static byte[] filled(String start, String middle, String end, int size) {
    byte[] head = json(start);
    byte[] unit = json(middle);
    byte[] tail = json(end);
    int tailAt = head.length + (size - head.length - tail.length) / unit.length * unit.length;
    byte[] bytes = Arrays.copyOf(head, tailAt + tail.length);
    for (int at = head.length; at < tailAt; at++) {
      bytes[at] = unit[(at - head.length) % unit.length];
    }
    System.arraycopy(tail, 0, bytes, tailAt, tail.length);
    return bytes;
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }
}
