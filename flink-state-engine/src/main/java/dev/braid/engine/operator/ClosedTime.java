package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time through which an operator expects no more rows: the least among its inputs that are neither idle nor ended.
 * With none of those it stays, and it ends only when every input has. It is checkpointed for each key group, because a
 * rescale can bring together groups that had come to different times.
 */
public final class ClosedTime {
    private final List<InputTime> inputs;
    private final KeyGroupCounters counters;
    private final KeyGroupCounter stored;
    private long ceiling;
    private long reached;
    private long sent = Times.START;
    private boolean ended;
    private boolean resumesAfterEnd;

    /** Null unless time {@linkplain #follow follows} a watermark. */
    private @Nullable LongSupplier followed;

    /**
     * @param reopenAt the first time that the user wants open again, or {@code Times.END}. Each such time applies
     *     once, since the setting is still there at later restarts
     */
    ClosedTime(List<InputTime> inputs, KeyGroupCounters counters, long reopenAt) {
        this.inputs = inputs;
        this.counters = counters;
        KeyGroupCounter reopened = counters.counter("reopened", Times.END);
        boolean applied = reopened.min() == reopenAt && reopened.max() == reopenAt;
        this.ceiling = applied || reopenAt == Times.END ? Times.END : Times.minus(reopenAt, 1);
        reopened.fill(reopenAt);
        this.stored = stored("closed");
        this.reached = stored.min();
    }

    /** A counter of times that have closed, which comes down with closed time when the user reopens that. */
    public KeyGroupCounter stored(String name) {
        KeyGroupCounter times = counters.counter(name, Times.START);
        times.lower(ceiling);
        return times;
    }

    /** Closed in every key group of the subtask. */
    public long through() {
        return ended ? Times.END : reached;
    }

    public long through(int group) {
        return Math.max(through(), stored.get(group));
    }

    /** How far the watermarks came, not counting the final one. A table does not expire because its input ends. */
    public long reached() {
        return reached;
    }

    public long reached(int group) {
        return Math.max(reached, stored.get(group));
    }

    public boolean isLate(int group, long time) {
        return time != Times.START && time <= through(group);
    }

    /** The given time or, if that is closed or missing, the first that is open. Missing until some time has closed. */
    public long open(int group, long time) {
        long closed = through(group);
        return closed == Times.START ? time : Math.max(time, Times.plus(closed, 1));
    }

    /**
     * The given time or, if a watermark that this run or an earlier one sent covers it, the first that none does. A
     * missing time stays missing.
     */
    public long unsent(int group, long time) {
        return time == Times.START ? time : Math.max(time, Times.plus(Math.max(sent, stored.get(group)), 1));
    }

    /** The last watermark that this run has sent. */
    public long sent() {
        return sent;
    }

    /**
     * The watermark as Flink's operators combine it, forgotten at a restore: the least among the inputs that hold time
     * or, with none of those, the greatest. Unlike Flink's it does not end while an idle input may still bring rows.
     * It can be less than an earlier value, which then still holds.
     */
    public long combinedWatermark() {
        long least = Times.END;
        long greatest = Times.START;
        boolean anyEnded = false;
        for (InputTime input : inputs) {
            if (input.holdsTime()) {
                least = Math.min(least, input.watermark);
            } else if (input.hasEnded()) {
                anyEnded = true;
            } else {
                greatest = Math.max(greatest, input.watermark);
            }
        }
        if (least != Times.END || ended) {
            return least;
        }
        return anyEnded || IdleInputs.ADVANCE_TIME ? greatest : Times.START;
    }

    public InputTime input(int index) {
        return inputs.get(index);
    }

    /** For an operator that frees nothing at the end of its input: a job restored from there carries on. */
    public void resumeAfterEnd() {
        resumesAfterEnd = true;
    }

    /** Drops the restored time, for an operator whose rows do not follow its key groups through a rescale. */
    public void forget() {
        stored.fill(Times.START);
        reached = Times.START;
    }

    /**
     * Gives the operator the time of Flink's own: closed up to a watermark, and forgotten at a restore. It is to be
     * called before any state is opened.
     */
    public void follow(LongSupplier watermark) {
        followed = watermark;
        ceiling = Times.START;
        forget();
    }

    public boolean isFollowing() {
        return followed != null;
    }

    /** The greatest value that the {@linkplain #follow followed} watermark has had in this run. */
    public long followedWatermark() {
        return through() == Times.START ? Times.START : Times.plus(through(), 1);
    }

    /**
     * The time through which an arriving row can expect no partner. Flink SQL counts the watermark's own time in here,
     * though it frees rows only once the watermark is beyond it.
     */
    public long atArrival(int group) {
        return followed == null ? through(group) : followedWatermark();
    }

    /** To be called when an input has changed. */
    public void update() {
        long least = Times.END;
        boolean allEnded = true;
        for (InputTime input : inputs) {
            allEnded &= input.hasEnded();
            if (input.holdsTime()) {
                least = Math.min(least, input.closed());
            }
        }
        ended = allEnded;
        if (followed != null) {
            least = ended ? Times.END : Times.minus(followed.getAsLong(), 1);
        }
        if (least != Times.END) {
            reached = Math.max(reached, least);
        }
    }

    /** Whether the restored state is from after the end of the input, as a drained savepoint's is. */
    boolean wasEnded() {
        return stored.max() == Times.END;
    }

    /**
     * Records an output watermark, unless it says nothing new. None goes out while an input is catching up: the
     * restored one would tell a lookup downstream that it had.
     */
    boolean send(long watermark) {
        if (sent == Times.START && inputs.stream().anyMatch(InputTime::isCatchingUp)) {
            return false;
        }
        boolean isNew = watermark > sent;
        sent = Math.max(sent, watermark);
        return isNew;
    }

    List<InputTime> inputs() {
        return inputs;
    }

    boolean isIdle() {
        boolean anyIdle = false;
        for (InputTime input : inputs) {
            if (input.holdsTime()) {
                return false;
            }
            anyIdle |= !input.hasEnded();
        }
        return anyIdle;
    }

    /** The distance between the furthest input and the one furthest behind, among those with a running watermark. */
    long gap() {
        var running = inputs.stream()
                .filter(input -> input.hasWatermark() && !input.hasEnded())
                .mapToLong(input -> input.watermark)
                .summaryStatistics();
        return running.getCount() == 0 ? 0 : Times.minus(running.getMax(), running.getMin());
    }

    void store() {
        if (followed == null) {
            stored.raise(resumesAfterEnd ? reached : through());
        }
    }
}
