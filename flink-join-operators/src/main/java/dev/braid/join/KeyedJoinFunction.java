package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A join of your own, with the means that Braid's joins are made of: buffers of rows, versions, closed time, late rows
 * and a say in the output watermark. Run it with {@link CoProcessJoin} or {@link CoProcessTableJoin}.
 *
 * <p>Declare what it holds in {@link #open(JoinRuntime)}, and handle rows in {@code processElement1} (left) and {@code
 * processElement2} (right). Keyed state, side outputs and timers work as in any {@code KeyedCoProcessFunction}, with
 * three differences:
 *
 * <ul>
 *   <li>A late row does not reach the function. It goes to the join's late output or, if nothing reads that, stops the
 *       job. See {@link JoinInput#acceptLate()}.
 *   <li>An event-time timer fires once its time has closed, so no row of that time is still to come. {@code
 *       currentWatermark()} gives that closed time, which survives a restore.
 *   <li>A row whose key is null, or has a null part, can match nothing. It goes to {@link #processKeyless1} or {@link
 *       #processKeyless2}.
 * </ul>
 *
 * @param <K> the key
 * @param <L> the left input's rows
 * @param <R> the right input's rows
 * @param <O> the results
 */
public abstract class KeyedJoinFunction<K, L, R, O> extends KeyedCoProcessFunction<K, L, R, O> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable JoinRuntime<L, R, O> runtime;

    /** Called by the operator before {@code open}. */
    public final void setJoinRuntime(JoinRuntime<L, R, O> runtime) {
        this.runtime = runtime;
    }

    /**
     * Calls {@link #open(JoinRuntime)}.
     *
     * @throws JobStoppedException under a bare {@code connect().process()}
     */
    @Override
    public final void open(OpenContext context) throws Exception {
        open(join());
    }

    /** Declares the function's buffers, versions and keyed state. It runs once in each subtask, before any row. */
    protected abstract void open(JoinRuntime<L, R, O> join) throws Exception;

    /** The object that {@link #open(JoinRuntime)} was given. */
    protected final JoinRuntime<L, R, O> join() {
        if (runtime == null) {
            throw new JobStoppedException(getClass().getName() + " is a KeyedJoinFunction, and Flink's own operator"
                    + " can neither store its buffers nor hold the watermark back for it. Run it with"
                    + " CoProcessJoin.of(left, right).on(…).uid(…).process(function)");
        }
        return runtime;
    }

    /**
     * Takes a left row that has no key, and so has no state. An inner join does nothing here, and an outer join emits
     * the row as unmatched. Unless overridden it stops the job, so that the row is not lost.
     */
    public void processKeyless1(L row, Collector<O> out) throws Exception {
        throw keyless(row, "processKeyless1");
    }

    /** Takes a right row that has no key. Unless overridden it stops the job, so that the row is not lost. */
    public void processKeyless2(R row, Collector<O> out) throws Exception {
        throw keyless(row, "processKeyless2");
    }

    /**
     * The greatest time that no result to come is stamped at or before. Override it if a result can carry an earlier
     * time than the collector would give it. For results at the times of a buffer's own rows, return {@code
     * bounds.settledThrough(closed)}. It is asked outside any key.
     *
     * @param closed the time through which no more rows are to come, and through which timers and expiry listeners have
     *     run: {@link Times#START} until some time has closed, and {@link Times#END} at the end. The watermark never
     *     goes beyond it
     */
    public long outputWatermark(long closed) {
        return closed;
    }

    private JobStoppedException keyless(@Nullable Object row, String method) {
        return new JobStoppedException("The key of the row " + JobStoppedException.quote(row) + " is null or has a"
                + " null part, so it can match nothing. Override " + method + " in "
                + getClass().getName()
                + " to say what becomes of such rows");
    }
}
