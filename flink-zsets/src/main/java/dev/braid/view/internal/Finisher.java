package dev.braid.view.internal;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a group's row from its key and the results of its aggregates. */
public interface Finisher<K, R> extends Serializable {
    /** The user's function behind it, which may be a rich one. */
    Object function();

    @Nullable
    R apply(@Nullable K key, List<@Nullable Object> results) throws Exception;
}
