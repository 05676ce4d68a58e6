package dev.braid.table.internal;

/** The name under which savepoints of format 1 hold a serializer's snapshot. Never move or rename it. */
public final class EditType {
    private EditType() {}

    /** Flink loads it by name. */
    public static final class Snapshot<V> extends dev.braid.table.spi.KeyedChangeType.Snapshot<V> {}
}
