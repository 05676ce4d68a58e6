package dev.braid.table;

import dev.braid.table.spi.ChangeType;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** One entry of a table's changelog. It never carries an old value: a table takes those from its state. */
public final class Change<K, V> {
    /** The version of a change that has none. Such a change applies whatever is stored. */
    public static final long NO_VERSION = Long.MIN_VALUE;

    /** What a change does. */
    public enum Kind {
        /** Sets the key's row. */
        UPSERT,
        /** Removes the key's row. */
        DELETE,
        /** Removes every row whose version is not greater than its own. */
        TRUNCATE
    }

    private final Kind kind;
    private final @Nullable K key;
    private final @Nullable V value;
    private final long version;
    private final boolean snapshot;
    private final long writtenAt;
    private final boolean afterGap;

    private Change(
            Kind kind,
            @Nullable K key,
            @Nullable V value,
            long version,
            boolean snapshot,
            long writtenAt,
            boolean afterGap) {
        this.kind = kind;
        this.key = key;
        this.value = value;
        this.version = version;
        this.snapshot = snapshot;
        this.writtenAt = writtenAt;
        this.afterGap = afterGap;
    }

    public static <K, V> Change<K, V> upsert(K key, V value) {
        Objects.requireNonNull(value, "An upsert needs a value; use Change.delete(key) to remove a row");
        return new Change<>(Kind.UPSERT, checked(key), value, NO_VERSION, false, NO_VERSION, false);
    }

    public static <K, V> Change<K, V> delete(K key) {
        return new Change<>(Kind.DELETE, checked(key), null, NO_VERSION, false, NO_VERSION, false);
    }

    /** It needs a version, and a table that was told to {@code acceptTruncates()}. */
    public static <K, V> Change<K, V> truncate() {
        return new Change<>(Kind.TRUNCATE, null, null, NO_VERSION, false, NO_VERSION, false);
    }

    /** The type of a stream of changes, which Flink cannot infer. */
    public static <K, V> TypeInformation<Change<K, V>> type(TypeInformation<K> keyType, TypeInformation<V> valueType) {
        return new ChangeType<>(keyType, valueType);
    }

    /** This change at a place in its source's order, such as a log position. */
    public Change<K, V> withVersion(long newVersion) {
        return new Change<>(kind, key, value, newVersion, snapshot, writtenAt, afterGap);
    }

    /** This change as part of a table's initial contents. In a temporal join it holds from the start of time. */
    public Change<K, V> asSnapshot() {
        return new Change<>(kind, key, value, version, true, writtenAt, afterGap);
    }

    /**
     * This change with the time at which it was written to its log. A table that was given no order of its own ignores
     * a change that was written before its key's current row. A Kafka input sets this, because a key's records may lie
     * in two partitions. It takes no part in {@link #equals}.
     *
     * @param millis epoch milliseconds, or {@link #NO_VERSION} if the time is unknown
     */
    public Change<K, V> withWrittenAt(long millis) {
        return new Change<>(kind, key, value, version, snapshot, millis, afterGap);
    }

    /**
     * This change as one whose key may have had earlier changes that are gone, as after compaction. If it is the key's
     * oldest, a temporal join sets an older fact aside, since it cannot know the row of that time. It takes no part in
     * {@link #equals}.
     */
    public Change<K, V> afterGap() {
        return new Change<>(kind, key, value, version, snapshot, writtenAt, true);
    }

    public Kind kind() {
        return kind;
    }

    /** Throws for a truncate. */
    public K key() {
        if (key == null) {
            throw new IllegalStateException("A truncate has no key");
        }
        return key;
    }

    /** Throws unless this is an upsert. */
    public V value() {
        if (value == null) {
            throw new IllegalStateException("Only an upsert has a value, and this is " + this);
        }
        return value;
    }

    public long version() {
        return version;
    }

    public boolean isSnapshot() {
        return snapshot;
    }

    /** What {@link #withWrittenAt} has set, or {@link #NO_VERSION}. */
    public long writtenAt() {
        return writtenAt;
    }

    public boolean isAfterGap() {
        return afterGap;
    }

    public boolean isUpsert() {
        return kind == Kind.UPSERT;
    }

    public boolean isDelete() {
        return kind == Kind.DELETE;
    }

    public boolean isTruncate() {
        return kind == Kind.TRUNCATE;
    }

    private static <K> K checked(K key) {
        return Objects.requireNonNull(key, "A table's primary key cannot be null");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Change<?, ?> that
                && kind == that.kind
                && version == that.version
                && snapshot == that.snapshot
                && Objects.deepEquals(key, that.key)
                && Objects.deepEquals(value, that.value);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {kind.name(), key, value, version, snapshot});
    }

    @Override
    public String toString() {
        String change = switch (kind) {
            case UPSERT -> "upsert(" + key + ", " + value + ")";
            case DELETE -> "delete(" + key + ")";
            case TRUNCATE -> "truncate()";
        };
        return change + (version == NO_VERSION ? "" : " version " + version) + (snapshot ? " snapshot" : "");
    }
}
