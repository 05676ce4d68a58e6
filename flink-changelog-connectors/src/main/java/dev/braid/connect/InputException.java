package dev.braid.connect;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * An input cannot be read as asked, as when a file is missing or a value does not fit its type. The message is written
 * for whoever supplied the input, and stands alone. Flink does not restart a job for it, since the same input would
 * fail again.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates the exception without a cause.
     *
     * @param message what cannot be read, why, and the remedy if there is one
     */
    public InputException(String message) {
        super(message);
    }

    /**
     * Creates the exception for a failure of a parser, a file system or a client.
     *
     * @param message what cannot be read, why, and the remedy if there is one
     * @param cause the failure that showed it
     */
    public InputException(String message, Throwable cause) {
        super(message, cause);
    }
}
