package io.distributary.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the workers have logged since this was made. */
final class WorkerLogs {
  private final Map<Path, Long> starts = new HashMap<>();

  WorkerLogs(List<ConnectWorker> workers) {
    workers.forEach(worker -> starts.put(worker.logFile(), worker.logFile().toFile().length()));
  }

  /** One worker's lines after another's. */
  String read() {
    StringBuilder logs = new StringBuilder();
    starts.forEach(
        (file, start) ->
            Io.run(
                () -> {
                  try (InputStream in = Files.newInputStream(file)) {
                    in.skipNBytes(start);
                    logs.append(new String(in.readAllBytes(), UTF_8)).append('\n');
                  }
                }));
    return logs.toString();
  }
}
