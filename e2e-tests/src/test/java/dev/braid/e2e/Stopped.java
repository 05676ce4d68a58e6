package dev.braid.e2e;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.common.JobStoppedException;
import org.apache.flink.util.ExceptionUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Reads why a job stopped. */
public final class Stopped {
    private Stopped() {}

    /** Fails the test if the run ends well, or fails in another way. */
    public static String message(ThrowingCallable run) {
        Throwable thrown = catchThrowable(run);
        return ExceptionUtils.findThrowable(thrown, JobStoppedException.class)
                .map(Throwable::getMessage)
                .orElseThrow(() -> new AssertionError("The job did not stop with a remedy", thrown));
    }
}
