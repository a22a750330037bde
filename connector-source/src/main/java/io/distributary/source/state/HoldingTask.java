package io.distributary.source.state;

import io.distributary.base.SettingException;
import io.distributary.source.config.SourceConfig;

/**
 * The task that last claimed a dataset's row. It is the field {@code holder} of the row's state.
 * The first release wrote none, and {@code distributary adopt} removes it.
 *
 * @param task drawn anew at each start of a task
 * @param worker the process and host, for messages
 * @param silenceMs how long after its last write the task counts as gone; 0 once it has stopped
 */
public record HoldingTask(String task, String worker, long silenceMs, SourceServer server) {
  public HoldingTask stopped() {
    return new HoldingTask(task, worker, 0, server);
  }

  /** Refuses a connector that has the holder's name, but reads an unrelated server. */
  void requireSucceededBy(SourceServer next, String dataset) {
    if (!next.succeeds(server)) {
      throw new SettingException(
          SourceConfig.NAME,
          ("the metadata has the dataset %s of a connector with this name, which read another server (%s)."
                  + " Choose another name; or, if this server is to replace that one, run `distributary adopt`")
              .formatted(dataset, server.address()));
    }
  }
}
