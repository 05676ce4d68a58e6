package dev.braid.view.sql.internal.run;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Parts of a job by name, each made when it is first asked for. */
final class Once<T> {
    private final Map<String, T> made = new HashMap<>();

    /** Making one part may make others, which {@code computeIfAbsent} forbids. */
    T get(String name, Supplier<T> make) {
        T part = made.get(name);
        if (part == null) {
            part = make.get();
            made.put(name, part);
        }
        return part;
    }
}
