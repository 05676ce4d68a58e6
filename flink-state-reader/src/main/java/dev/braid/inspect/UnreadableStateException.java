package dev.braid.inspect;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A savepoint, or a part of one, cannot be read. The message names the cause and, if there is one, the remedy. */
public final class UnreadableStateException extends IOException {
    private static final long serialVersionUID = 1L;

    /** Whether the job's classes would help. */
    private final boolean needsClasses;

    /**
     * Creates the exception.
     *
     * @param message what cannot be read, and why
     * @param needsClasses whether the job's classes would help
     * @param cause what failed, or null
     */
    public UnreadableStateException(String message, boolean needsClasses, @Nullable Throwable cause) {
        super(message, cause);
        this.needsClasses = needsClasses;
    }

    /** {@return whether the remedy is to give the job's classes to {@link StateReader#withClasses}} */
    public boolean needsClasses() {
        return needsClasses;
    }
}
