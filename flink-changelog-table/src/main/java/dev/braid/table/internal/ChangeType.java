package dev.braid.table.internal;

/** The name under which savepoints of format 1 hold a serializer's snapshot. Never move or rename it. */
public final class ChangeType {
    private ChangeType() {}

    /** Flink loads it by name. */
    public static final class Snapshot<K, V> extends dev.braid.table.spi.ChangeType.Snapshot<K, V> {}
}
