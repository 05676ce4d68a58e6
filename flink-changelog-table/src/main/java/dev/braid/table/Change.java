package dev.braid.table;

import dev.braid.table.spi.ChangeType;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One change to a table: an upsert that sets a key's row, a delete that removes it, or a truncate that removes all
 * rows. It is immutable. It never carries the old row, because a table takes that from its own state.
 *
 * <pre>{@code
 * DataStream<Change<Long, Order>> changes = updates.map(order -> order.cancelled()
 *                 ? Change.<Long, Order>delete(order.id())
 *                 : Change.upsert(order.id(), order))
 *         .returns(Change.type(Types.LONG, Types.POJO(Order.class)));
 * ChangelogTable<Long, Order> orders = ChangelogTable.fromChanges(changes).keepForever().uid("orders");
 * }</pre>
 *
 * @param <K> the type of the table's primary key
 * @param <V> the type of the table's rows
 */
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

    /**
     * Creates a change that sets a key's row, whether or not the key has one already.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @param key the row's primary key
     * @param value the whole new row
     * @return the change, without a version
     * @throws NullPointerException if the key or the value is null
     */
    public static <K, V> Change<K, V> upsert(K key, V value) {
        Objects.requireNonNull(value, "An upsert needs a value; use Change.delete(key) to remove a row");
        return new Change<>(Kind.UPSERT, checked(key), value, NO_VERSION, false, NO_VERSION, false);
    }

    /**
     * Creates a change that removes a key's row.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @param key the row's primary key
     * @return the change, without a version
     * @throws NullPointerException if the key is null
     */
    public static <K, V> Change<K, V> delete(K key) {
        return new Change<>(Kind.DELETE, checked(key), null, NO_VERSION, false, NO_VERSION, false);
    }

    /**
     * Creates a change that removes every row up to a version. Give it that version with {@link #withVersion}, and
     * build the table with {@link TableBuilder#acceptTruncates}. Without either, the truncate fails the running job.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @return the change, as yet without a version
     */
    public static <K, V> Change<K, V> truncate() {
        return new Change<>(Kind.TRUNCATE, null, null, NO_VERSION, false, NO_VERSION, false);
    }

    /**
     * Returns the Flink type of a stream of changes, which Flink cannot infer. Pass it to the stream's
     * {@code returns(…)}.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @param keyType the type of the primary key
     * @param valueType the type of the rows
     * @return the type that {@link ChangelogTable#fromChanges} requires
     */
    public static <K, V> TypeInformation<Change<K, V>> type(TypeInformation<K> keyType, TypeInformation<V> valueType) {
        return new ChangeType<>(keyType, valueType);
    }

    /**
     * Gives this change a place in its source's order, such as a position in a database's log. A table that is built
     * with {@link TableBuilder#orderByChangeVersions} drops a change whose version is lower than that of the stored
     * row.
     *
     * @param newVersion the version, or {@link #NO_VERSION}, which is the default
     * @return a copy of this change with that version
     */
    public Change<K, V> withVersion(long newVersion) {
        return new Change<>(kind, key, value, newVersion, snapshot, writtenAt, afterGap);
    }

    /**
     * Marks this change as part of a table's initial contents, and not as something that happened at its timestamp. In
     * a temporal join such a row holds from the start of time.
     *
     * @return a copy of this change that is marked
     */
    public Change<K, V> asSnapshot() {
        return new Change<>(kind, key, value, version, true, writtenAt, afterGap);
    }

    /**
     * Gives this change the time at which it was written to its log. A table that has no order of its own ignores a
     * change that was written before its key's current row. Braid's Kafka input sets this, because a key's records may
     * lie in two partitions. It takes no part in {@link #equals}.
     *
     * @param millis the time in epoch milliseconds, or {@link #NO_VERSION}, the default, if it is unknown
     * @return a copy of this change with that time
     */
    public Change<K, V> withWrittenAt(long millis) {
        return new Change<>(kind, key, value, version, snapshot, millis, afterGap);
    }

    /**
     * Marks this change as one whose key may have had earlier changes that are gone, as after Kafka's compaction. If it
     * is the key's oldest change, a temporal join sets aside a stream's row from before it, since the join cannot know
     * what the table held then. The mark takes no part in {@link #equals}.
     *
     * @return a copy of this change that is marked
     */
    public Change<K, V> afterGap() {
        return new Change<>(kind, key, value, version, snapshot, writtenAt, true);
    }

    /** {@return whether this change is an upsert, a delete or a truncate} */
    public Kind kind() {
        return kind;
    }

    /**
     * {@return the primary key of the row that this upsert or delete changes}
     *
     * @throws IllegalStateException if this is a truncate
     */
    public K key() {
        if (key == null) {
            throw new IllegalStateException("A truncate has no key");
        }
        return key;
    }

    /**
     * {@return the new row of this upsert}
     *
     * @throws IllegalStateException if this is a delete or a truncate
     */
    public V value() {
        if (value == null) {
            throw new IllegalStateException("Only an upsert has a value, and this is " + this);
        }
        return value;
    }

    /** {@return this change's place in its source's order, or {@link #NO_VERSION} if it was given none} */
    public long version() {
        return version;
    }

    /**
     * {@return whether this change is part of the table's initial contents}
     *
     * @see #asSnapshot()
     */
    public boolean isSnapshot() {
        return snapshot;
    }

    /**
     * {@return the time at which this change was written to its log, in epoch milliseconds, or {@link #NO_VERSION} if
     * that is unknown}
     */
    public long writtenAt() {
        return writtenAt;
    }

    /**
     * {@return whether earlier changes of this key may be missing, as after Kafka's compaction}
     *
     * @see #afterGap()
     */
    public boolean isAfterGap() {
        return afterGap;
    }

    /** {@return whether this change sets a row, and so has both a key and a value} */
    public boolean isUpsert() {
        return kind == Kind.UPSERT;
    }

    /** {@return whether this change removes one key's row, and so has a key but no value} */
    public boolean isDelete() {
        return kind == Kind.DELETE;
    }

    /** {@return whether this change removes all rows up to its version, and so has neither a key nor a value} */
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
