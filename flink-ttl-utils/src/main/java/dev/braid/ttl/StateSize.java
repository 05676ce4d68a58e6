package dev.braid.ttl;

import dev.braid.common.Times;
import dev.braid.engine.EngineOptions;
import dev.braid.engine.memory.Sizes;
import dev.braid.ttl.spi.Expiry;
import java.time.Duration;
import java.util.Objects;

/**
 * An estimate of the most state that an operator holds, over all its subtasks, once its input is steady. It also says
 * how much memory and disk that state needs. This sizes a 15-minute interval join of 5,000 rows a second on each side,
 * for two TaskManagers:
 *
 * <pre>{@code
 * StateSize.Input side = StateSize.Input.of(5_000, 200).withDisorder(Duration.ofSeconds(5));
 * StateSize size = StateSize.ofIntervalJoin(side, side, Duration.ZERO, Duration.ofMinutes(15), Duration.ZERO);
 * long managedMemory = size.dividedAmong(2).managedMemoryBytes();
 * }</pre>
 *
 * <p>The estimate assumes that the inputs' watermarks are level. If one trails the other, add that gap to the disorder.
 *
 * @param rows the number of rows held
 * @param bytes their size in the state backend, with keys and indexes, before compression
 */
public record StateSize(long rows, long bytes) {
    /** Flags, lengths and the time of a row in a page. */
    private static final int PAGED_OVERHEAD = 7;
    /** Key group, namespace, stamp and RocksDB's own framing of an entry, and the same again for a timer. */
    private static final int ENTRY_OVERHEAD = 24;
    /** RocksDB keeps deleted and rewritten entries until it compacts them. */
    private static final double UNCOMPACTED = 1.5;

    /** A compaction writes its files before it deletes those that they replace. */
    private static final int WHILE_COMPACTING = 2;
    /** A cached page has room to grow. */
    private static final double CACHED = 1.5;
    /** It also has a table of its rows. */
    private static final int CACHED_OVERHEAD = 16;
    /** Flink's default weights give operators and the state backend equal parts of managed memory. */
    private static final int MANAGED_TO_INDEX = 2;

    /**
     * The rate, the sizes and the disorder of the rows of one input. Start from {@link #of}.
     *
     * @param rowsPerSecond how many rows arrive in a second
     * @param rowBytes a row's serialized size in bytes
     * @param keyBytes its key's serialized size in bytes
     * @param disorder how far the watermark trails the newest row
     */
    public record Input(double rowsPerSecond, long rowBytes, long keyBytes, Duration disorder) {
        /**
         * Describes an input, and checks the figures.
         *
         * @param rowsPerSecond how many rows arrive in a second
         * @param rowBytes a row's serialized size in bytes
         * @param keyBytes its key's serialized size in bytes
         * @param disorder how far the watermark trails the newest row
         * @throws IllegalArgumentException if the rate is negative or not finite, a size is not positive, or the
         *     disorder is negative or finer than a millisecond
         */
        public Input {
            if (!Double.isFinite(rowsPerSecond) || rowsPerSecond < 0) {
                throw new IllegalArgumentException("the rate " + rowsPerSecond + " is not a count; use zero or more");
            }
            if (rowBytes < 1 || keyBytes < 1) {
                throw new IllegalArgumentException(
                        "the " + (rowBytes < 1 ? "row size " + rowBytes : "key size " + keyBytes)
                                + " is not positive; use 1 byte or more");
            }
            Times.nonNegativeMillis(Objects.requireNonNull(disorder, "disorder"), "disorder");
        }

        /**
         * Describes an input whose rows arrive in order and have keys of 16 bytes.
         *
         * @param rowsPerSecond how many rows arrive in a second
         * @param rowBytes a row's serialized size in bytes
         * @return the description
         * @throws IllegalArgumentException if the rate is negative or not finite, or the size is not positive
         */
        public static Input of(double rowsPerSecond, long rowBytes) {
            return new Input(rowsPerSecond, rowBytes, 16, Duration.ZERO);
        }

        /**
         * Sets the serialized size of a key, which {@link #of} takes to be 16 bytes.
         *
         * @param bytes the size of a key in bytes
         * @return a copy of this input with that size
         * @throws IllegalArgumentException if the size is not positive
         */
        public Input withKeyBytes(long bytes) {
            return new Input(rowsPerSecond, rowBytes, bytes, disorder);
        }

        /**
         * Sets how far the watermark trails the newest row, which {@link #of} takes to be zero.
         *
         * @param lag the disorder that the watermark strategy allows
         * @return a copy of this input with that disorder
         * @throws IllegalArgumentException if the lag is negative or finer than a millisecond
         */
        public Input withDisorder(Duration lag) {
            return new Input(rowsPerSecond, rowBytes, keyBytes, lag);
        }

        private StateSize heldFor(double millis, double overhead) {
            double rows = Math.ceil(rowsPerSecond * Math.max(0, millis) / 1000);
            return new StateSize((long) rows, (long) (rows * (overhead + rowBytes + keyBytes)));
        }
    }

    /**
     * Estimates the state of an interval join, which holds each row until its last possible partner is past.
     *
     * @param left what the left input carries
     * @param right what the right input carries
     * @param lower the join's lower bound, which may be negative
     * @param upper the join's upper bound, which may be negative
     * @param grace how far behind the watermark the join accepts rows; zero unless the join sets it
     * @return the estimate, over all subtasks
     * @throws IllegalArgumentException if the lower bound is after the upper, the grace is negative, or a duration is
     *     finer than a millisecond
     */
    public static StateSize ofIntervalJoin(Input left, Input right, Duration lower, Duration upper, Duration grace) {
        long from = Times.millis(lower, "lower bound");
        long through = Times.millis(upper, "upper bound");
        if (from > through) {
            throw new IllegalArgumentException(
                    "lower bound " + Times.span(from) + " is after upper bound " + Times.span(through) + "; swap them");
        }
        double open = untilClosed(left, right, grace);
        long rightSlice = Expiry.sliceOf(Times.minus(0, through), Times.minus(0, from));
        return left.heldFor(open + through + Expiry.sliceOf(from, through), PAGED_OVERHEAD)
                .plus(right.heldFor(open - from + rightSlice, PAGED_OVERHEAD));
    }

    /**
     * Estimates the state of a window join just before a window closes. On average it holds about half as much.
     *
     * @param left what the left input carries
     * @param right what the right input carries
     * @param size the length of a window
     * @param grace how far behind the watermark the join accepts rows; zero unless the join sets it
     * @return the estimate, over all subtasks
     * @throws IllegalArgumentException if the size is not positive, the grace is negative, or either is finer than a
     *     millisecond
     */
    public static StateSize ofWindowJoin(Input left, Input right, Duration size, Duration grace) {
        double held = untilClosed(left, right, grace) + Times.positiveMillis(size, "window size");
        return left.heldFor(held, PAGED_OVERHEAD).plus(right.heldFor(held, PAGED_OVERHEAD));
    }

    /**
     * Estimates the state of an unbounded join, which holds each row for its side's TTL. A row that
     * {@link Retention#sinceLastAccess()} keeps alive stays longer than this allows for.
     *
     * @param left what the left input carries
     * @param right what the right input carries
     * @param ofLeft how long left rows are kept
     * @param ofRight how long right rows are kept
     * @param grace how far behind the watermark the join accepts rows; zero unless the join sets it
     * @return the estimate, over all subtasks
     * @throws IllegalArgumentException if the grace is negative, or a side is kept for ever. Such state has no steady
     *     size, so give the time for which the job will run as its TTL
     */
    public static StateSize ofUnboundedJoin(
            Input left, Input right, Retention ofLeft, Retention ofRight, Duration grace) {
        double open = untilClosed(left, right, grace);
        return left.heldFor(life(ofLeft, open), PAGED_OVERHEAD)
                .plus(right.heldFor(life(ofRight, open), PAGED_OVERHEAD));
    }

    /**
     * Estimates the size of a table, or of one state that is declared with {@link EventTimeTtl} or
     * {@link TtlDescriptors}.
     *
     * @param entries the size of the entries, and the rate at which new ones are added, not counting updates
     * @param retention how long an entry is kept
     * @return the estimate, over all subtasks
     * @throws IllegalArgumentException if entries are kept for ever. Such state has no steady size, so give the time
     *     for which the job will run as its TTL
     */
    public static StateSize ofKeyedState(Input entries, Retention retention) {
        double timer = retention.clock() == Retention.Clock.EVENT_TIME ? ENTRY_OVERHEAD + (double) entries.keyBytes : 0;
        return entries.heldFor(life(retention, untilClosed(entries, entries, Duration.ZERO)), ENTRY_OVERHEAD + timer);
    }

    /**
     * Adds the estimate for another operator to this one.
     *
     * @param other the other operator's estimate
     * @return the sum, in which a figure that is too large for a {@code long} stays at {@code Long.MAX_VALUE}
     */
    public StateSize plus(StateSize other) {
        return new StateSize(Times.plus(rows, other.rows), Times.plus(bytes, other.bytes));
    }

    /**
     * {@return the size in bytes of RocksDB's files, and so of an incremental checkpoint with the files that it shares}
     * It assumes that the rows do not compress.
     */
    public long checkpointBytes() {
        return (long) (UNCOMPACTED * (double) bytes);
    }

    /**
     * Returns one TaskManager's part of this state, if keys are spread evenly and the job has all slots. Ask the result
     * for the memory and the disk that each TaskManager needs.
     *
     * @param taskManagers the number of TaskManagers that run the job
     * @return the part of one, rounded up
     * @throws IllegalArgumentException if the number is less than 1
     */
    public StateSize dividedAmong(int taskManagers) {
        if (taskManagers < 1) {
            throw new IllegalArgumentException("there are " + taskManagers + " TaskManagers; use 1 or more");
        }
        return new StateSize(-Math.floorDiv(-rows, taskManagers), -Math.floorDiv(-bytes, taskManagers));
    }

    /**
     * {@return the least {@code taskmanager.memory.managed.size}, in bytes, that keeps every row of a stream join or a
     * lookup table indexed} Half of it goes to RocksDB. With less the results are the same, but some rows are slower to
     * find.
     */
    public long managedMemoryBytes() {
        return (long) ((double) rows * Sizes.INDEX_BYTES_PER_ROW * MANAGED_TO_INDEX);
    }

    /**
     * {@return the {@code taskmanager.memory.task.heap.size}, in bytes, at which Braid's caches hold all of this state}
     * It assumes the default {@link BraidOptions#HEAP_FRACTION}. More gains nothing. Less is fine, and usual, since
     * what does not fit is read from disk.
     */
    public long taskHeapBytes() {
        double cached = CACHED * (double) bytes + CACHED_OVERHEAD * (double) rows;
        return (long) (cached / EngineOptions.HEAP_FRACTION.defaultValue());
    }

    /**
     * {@return the {@link BraidOptions#DISK_SIZE}, in bytes, at which all state that leaves the cache has a temporary
     * copy} With less, more is read from RocksDB, which is slower.
     */
    public long spillBytes() {
        return (long) (Sizes.SPILL_TO_STATE * (double) bytes);
    }

    /**
     * {@return the free space that {@code io.tmp.dirs} needs, in bytes} It covers RocksDB's files with room to compact
     * them, and {@link #spillBytes}.
     */
    public long diskBytes() {
        return Times.plus((long) (WHILE_COMPACTING * (double) checkpointBytes()), spillBytes());
    }

    /** From a row's arrival in order until its time is closed. The input that trails further decides for both. */
    private static double untilClosed(Input left, Input right, Duration grace) {
        long disorder = Math.max(Times.millis(left.disorder, "disorder"), Times.millis(right.disorder, "disorder"));
        return (double) Times.plus(disorder, Times.nonNegativeMillis(grace, "grace"));
    }

    private static double life(Retention retention, double open) {
        if (retention.clock() == Retention.Clock.NONE) {
            throw new IllegalArgumentException(
                    "state that is kept for ever has no steady size; give the time that the job will run as its TTL");
        }
        long ttl = retention.ttl().toMillis();
        return (retention.clock() == Retention.Clock.EVENT_TIME ? open : 0) + ttl + Expiry.sliceOf(ttl);
    }
}
