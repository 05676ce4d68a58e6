package dev.braid.ttl.internal.pages;

/** The name under which savepoints of format 1 hold a serializer's snapshot. Never move or rename it. */
public final class PageSerializer {
    private PageSerializer() {}

    /** Flink loads it by name. */
    public static final class Snapshot<T> extends dev.braid.engine.state.PageSerializer.Snapshot<T> {}
}
