package dev.braid.inspect;

import dev.braid.inspect.internal.OperatorSnapshot;
import java.util.List;
import java.util.Objects;

/** One operator's part of a savepoint, over all its subtasks. Get one from {@link StateReader#operator}. */
public final class StoredOperator {
    /** The most keys or rows of a side that one call returns, which bounds its memory. */
    public static final int MOST_RESULTS = 100_000;

    private final OperatorSnapshot snapshot;
    private final ClassLoader classes;

    StoredOperator(OperatorSnapshot snapshot, ClassLoader classes) {
        this.snapshot = snapshot;
        this.classes = classes;
    }

    /**
     * {@return the operator's uid or, if the snapshot records none, the id that Flink generated, as 32 hexadecimal
     * digits}
     */
    public String uid() {
        return snapshot.uid();
    }

    boolean hasUid(String uid) {
        return snapshot.hasUid(uid);
    }

    /** {@return the operator's name in Flink's web UI, or an empty string if the snapshot records none} */
    public String name() {
        return snapshot.name();
    }

    /** {@return the number of subtasks that the operator ran in} */
    public int parallelism() {
        return snapshot.parallelism();
    }

    /** {@return the size in bytes of the operator's state in the snapshot's files, after any compression} */
    public long storedBytes() {
        return snapshot.storedBytes();
    }

    /**
     * {@return whether the operator is one of Braid's joins, tables or views} Only such an operator has a
     * {@link #summary} and {@linkplain #rowsOf rows}.
     *
     * @throws UnreadableStateException if its state is damaged, or was written by Flink's changelog backend
     */
    public boolean isBraid() throws UnreadableStateException {
        return snapshot.isBraid();
    }

    /**
     * Counts the operator's rows, by side and by key. It reads all of the operator's state. It needs none of the job's
     * classes, unless a joiner keeps keyed state of its own in a checkpoint of the heap backend.
     *
     * @param heaviestKeys how many of the keys with the most rows to list for each side, from 0 to
     *     {@link #MOST_RESULTS}
     * @return the counts, with the operator's kind and how far its time had come
     * @throws IllegalArgumentException if the number of keys is out of range
     * @throws IllegalStateException if the operator {@linkplain #isBraid is not Braid's}
     * @throws UnreadableStateException if its state is damaged, or from a newer Braid
     */
    public OperatorSummary summary(int heaviestKeys) throws UnreadableStateException {
        requireWithin(heaviestKeys, 0, "heaviestKeys");
        requireBraid();
        return snapshot.summary(heaviestKeys, classes);
    }

    /**
     * Reads the rows that the operator holds under one key. A key that is a string, a long or an int is read from its
     * key group alone. Any other takes a scan of the operator's state.
     *
     * @param key the key, or its text as {@link KeySummary#key} gives it
     * @param limit the most rows of each side, from 1 to {@link #MOST_RESULTS}; the oldest are kept
     * @return the rows, by the name of their side and then oldest first
     * @throws IllegalArgumentException if the limit is out of range
     * @throws IllegalStateException if the operator {@linkplain #isBraid is not Braid's}
     * @throws UnreadableStateException if the state is damaged, or the classes of the key or the rows are missing
     */
    public List<StoredRow> rowsOf(Object key, int limit) throws UnreadableStateException {
        Objects.requireNonNull(key, "key");
        requireWithin(limit, 1, "limit");
        requireBraid();
        return snapshot.rowsOf(key, limit, classes);
    }

    private void requireBraid() throws UnreadableStateException {
        if (!isBraid()) {
            throw new IllegalStateException(
                    "\"" + uid() + "\" is not one of Braid's joins, tables or views, so only its size is known");
        }
    }

    private static void requireWithin(int value, int least, String name) {
        if (value < least || value > MOST_RESULTS) {
            throw new IllegalArgumentException(name + " is " + value + "; give " + least + " to " + MOST_RESULTS);
        }
    }
}
