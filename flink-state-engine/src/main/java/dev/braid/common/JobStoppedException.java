package dev.braid.common;

import java.util.Arrays;
import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when a job stops so as not to lose a row or give a wrong result. The message names the row, the cause and the
 * remedy. Flink does not restart the job, whatever its restart strategy, since it would stop at the same place. Apply
 * the remedy, and restore the job from its last checkpoint.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class JobStoppedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_QUOTE = 200;

    /**
     * Creates an exception that stops the job without a restart.
     *
     * @param message the row, the cause and the remedy, written for the job's user
     */
    public JobStoppedException(String message) {
        super(message);
    }

    /**
     * Creates an exception that stops the job without a restart, because of another fault.
     *
     * @param message the row, the cause and the remedy, written so that the user need not read the cause's own message
     * @param cause the fault that led to the stop
     */
    public JobStoppedException(String message, Throwable cause) {
        super(message, cause);
    }

    /**
     * Turns a user's value into text that is safe to put in a message. It is cut off after 200 characters, and line
     * breaks and control characters become {@code ?}.
     *
     * @param value a row, a key or any other value, or null
     * @return the value's {@code toString()}, or the numbers of a {@code byte[]}, on one line
     */
    public static String quote(@Nullable Object value) {
        String text = value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
        String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "…" : text;
        return shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }
}
