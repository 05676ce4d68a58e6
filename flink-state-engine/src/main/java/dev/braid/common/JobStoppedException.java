package dev.braid.common;

import java.util.Arrays;
import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;
import org.jspecify.annotations.Nullable;

/**
 * The job has stopped so as not to lose a row or give a wrong result. The message names the row, the cause and the
 * remedy. Flink does not restart the job, since it would stop at the same place: apply the remedy, and restore the last
 * checkpoint.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class JobStoppedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_QUOTE = 200;

    /** The message is written for the job's user, and stands alone. */
    public JobStoppedException(String message) {
        super(message);
    }

    /** For a stop that another fault has led to. The message still stands alone. */
    public JobStoppedException(String message, Throwable cause) {
        super(message, cause);
    }

    /** A user's value for a message: short, on one line, and with nothing that a terminal would obey. */
    public static String quote(@Nullable Object value) {
        String text = value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
        String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "…" : text;
        return shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }
}
