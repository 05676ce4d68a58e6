package dev.braid.connect;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * An input cannot be read as asked. The message is written for whoever supplied the input, and stands alone. Flink does
 * not restart a job for it, since the same input would fail again.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public InputException(String message) {
        super(message);
    }

    public InputException(String message, Throwable cause) {
        super(message, cause);
    }
}
