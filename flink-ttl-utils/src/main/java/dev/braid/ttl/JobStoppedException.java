package dev.braid.ttl;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * The job has stopped so as not to lose a row or give a wrong result. The message names the row, the cause and the
 * remedy. Flink does not restart the job, since it would stop at the same place: apply the remedy, and restore the last
 * checkpoint.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class JobStoppedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** The message is written for the job's user, and stands alone. */
    public JobStoppedException(String message) {
        super(message);
    }

    /** For a stop that another fault has led to. The message still stands alone. */
    public JobStoppedException(String message, Throwable cause) {
        super(message, cause);
    }
}
