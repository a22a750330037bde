package io.distributary.faults;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class FailedTasksTest {
  private static final String OVERTAKEN = failedStart("the new request has pre-empted this one");

  @Test
  void aStartThatAPauseOvertookIsNoFailure() {
    assertThatCode(() -> FailedTasks.requireNoneIn(OVERTAKEN)).doesNotThrowAnyException();
  }

  @Test
  void itHidesNoFailedStartBeforeIt() {
    assertThatThrownBy(() -> FailedTasks.requireNoneIn(failedStart("no such class") + OVERTAKEN))
        .hasMessageContaining("no such class");
  }

  private static String failedStart(String cause) {
    return """
        [12:00:00] ERROR [Worker clientId=w] Failed to start connector 'copy'
        ConnectException: Failed to start connector: copy
        Caused by: ConnectException: %s
        """
        .formatted(cause);
  }
}
