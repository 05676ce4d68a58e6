package dev.braid.table.internal;

import dev.braid.table.OnCollision;

/** Keeps the first row of a shared key. It is a class so that re-keying knows not to read the others. */
public record AnyRow<V>() implements OnCollision<V> {
    @Override
    public boolean prefers(V other, V kept) {
        return false;
    }
}
