package dev.braid.ttl.internal.pages;

/** The name under which savepoints of format 1 hold a serializer's snapshot. Never move or rename it. */
public final class LedgerSerializer {
    private LedgerSerializer() {}

    /** Flink loads it by name. */
    public static final class Snapshot extends dev.braid.engine.state.CountersSerializer.Snapshot {}
}
