package dev.braid.engine.keys;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What one type means as a key, or as a part of one. Keys are compared by their serialized bytes, so of all the values
 * that a user would call equal, one is chosen to be written: the canonical one. That choice decides where stored rows
 * live, so it can never change.
 */
public interface KeyPart extends Serializable {
    /** Whether a null lies anywhere inside the value. */
    default boolean hasNull(Object value) throws Exception {
        return false;
    }

    /**
     * Returns the canonical value, and never changes the given one. It is that very object if nothing needs to change.
     *
     * @throws OutOfRange if the value is a number that the type cannot hold
     */
    Object canonical(Object value) throws Exception;

    /** Whether the value is null or has a null inside. */
    default boolean isOrHasNull(@Nullable Object value) throws Exception {
        return value == null || hasNull(value);
    }

    /** As {@link #canonical}, for a value that may be null. */
    default @Nullable Object canonicalOrNull(@Nullable Object value) throws Exception {
        return value == null ? null : canonical(value);
    }

    /** A {@code TypeInformation} of Braid's own whose values hold other keys. */
    interface Composite {
        KeyPart keyPart(KeyParts parts);
    }

    /** No value of the key's type equals the number. A join meets this for each such row, so it has no stack trace. */
    final class OutOfRange extends Exception {
        private static final long serialVersionUID = 1L;

        OutOfRange(Number number, Class<?> type) {
            super("no " + type.getSimpleName() + " equals " + number, null, false, false);
        }
    }
}
