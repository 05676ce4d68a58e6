package dev.braid.ttl.internal.keys;

/** The name under which savepoints of format 1 hold a serializer's snapshot. Never move or rename it. */
public final class KeySerializer {
    private KeySerializer() {}

    /** Flink loads it by name. */
    public static final class Snapshot extends dev.braid.engine.keys.KeySerializer.Snapshot {}
}
