package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A join of your own, written with the parts that Braid's joins are made of: buffers whose rows expire, versioned rows,
 * the handling of late rows, and a say in the output watermark. Run it with {@link CoProcessJoin} or
 * {@link CoProcessTableJoin}.
 *
 * <p>Declare what it holds in {@link #open(JoinRuntime)}, and handle rows in {@code processElement1} (left) and
 * {@code processElement2} (right). This one emits each order that has no payment within 15 minutes:
 *
 * <pre>{@code
 * static class Unpaid extends KeyedJoinFunction<String, Order, Payment, Order> {
 *     private static final long serialVersionUID = 1L;
 *     private static final JoinBounds WAIT = JoinBounds.between(Duration.ZERO, Duration.ofMinutes(15));
 *     private transient RowBuffer<Order> orders;
 *     private transient RowBuffer<Payment> payments;
 *
 *     protected void open(JoinRuntime<Order, Payment, Order> join) throws Exception {
 *         // A payment stays until every order that it can pay has expired.
 *         payments = join.right().buffer(WAIT);
 *         orders = join.left().buffer(WAIT, (order, time) -> {
 *             var paid = new AtomicBoolean();
 *             payments.scan(time, WAIT.lastPartner(time), payment -> {
 *                 paid.set(true);
 *                 return false;
 *             });
 *             if (!paid.get()) {
 *                 join.emit(order);
 *             }
 *         });
 *     }
 *
 *     public void processElement1(Order order, Context context, Collector<Order> out) throws Exception {
 *         orders.addCurrent(false);
 *     }
 *
 *     public void processElement2(Payment payment, Context context, Collector<Order> out) throws Exception {
 *         payments.addCurrent(false);
 *     }
 * }
 * }</pre>
 *
 * <p>Keyed state, side outputs and timers work as in any {@code KeyedCoProcessFunction}, with three differences:
 *
 * <ul>
 *   <li>A late row, one whose time the watermarks have already passed, does not reach the function. It goes to the
 *       join's late output or, if nothing reads that, stops the job. See {@link JoinInput#acceptLate()}.
 *   <li>An event-time timer fires once its time has closed, which means that no row of that time is still to come.
 *       {@code currentWatermark()} gives that closed time, which survives a restore.
 *   <li>A row whose key is null, or has a null part, can match nothing. It goes to {@link #processKeyless1} or
 *       {@link #processKeyless2}.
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

    /** Makes a function that can be used once an operator has opened it. */
    public KeyedJoinFunction() {}

    /**
     * Gives the function its runtime. The operator calls this before {@code open}, so a job need not.
     *
     * @param runtime what {@link #join()} is to return
     */
    public final void setJoinRuntime(JoinRuntime<L, R, O> runtime) {
        this.runtime = runtime;
    }

    /**
     * Calls {@link #open(JoinRuntime)}, which is the method to override.
     *
     * @param context Flink's context, which is not used
     * @throws Exception if the function fails to open
     * @throws JobStoppedException if the function is run by Flink's own {@code connect().process()}
     */
    @Override
    public final void open(OpenContext context) throws Exception {
        open(join());
    }

    /**
     * Declares the function's buffers, versions and keyed state. It runs once in each subtask, before any row.
     *
     * @param join the two inputs, and the way to emit results
     * @throws Exception to fail the job
     */
    protected abstract void open(JoinRuntime<L, R, O> join) throws Exception;

    /**
     * {@return the two inputs, the current times and the way to emit results, as {@code open} was given them}
     *
     * @throws JobStoppedException if the function is not being run by {@link CoProcessJoin} or
     *     {@link CoProcessTableJoin}
     */
    protected final JoinRuntime<L, R, O> join() {
        if (runtime == null) {
            throw new JobStoppedException(getClass().getName() + " is a KeyedJoinFunction, and Flink's own operator"
                    + " can neither store its buffers nor hold the watermark back for it. Run it with"
                    + " CoProcessJoin.of(left, right).on(…).uid(…).process(function)");
        }
        return runtime;
    }

    /**
     * Takes a left row whose key is null or has a null part. Such a row can match nothing, and has no state. An inner
     * join does nothing here, and an outer join emits the row as unmatched.
     *
     * @param row the row without a key
     * @param out takes any results
     * @throws Exception to fail the job
     * @throws JobStoppedException if it is not overridden, so that the row is not lost
     */
    public void processKeyless1(L row, Collector<O> out) throws Exception {
        throw keyless(row, "processKeyless1");
    }

    /**
     * Takes a right row whose key is null or has a null part. Such a row can match nothing, and has no state. An inner
     * join does nothing here, and an outer join emits the row as unmatched.
     *
     * @param row the row without a key
     * @param out takes any results
     * @throws Exception to fail the job
     * @throws JobStoppedException if it is not overridden, so that the row is not lost
     */
    public void processKeyless2(R row, Collector<O> out) throws Exception {
        throw keyless(row, "processKeyless2");
    }

    /**
     * Says how far the join's output watermark may go. Override it if a result can carry an earlier time than the
     * collector would give it. For results at the times of a buffer's own rows, return
     * {@code bounds.settledThrough(closed)}. It is called outside any key, so it cannot read state.
     *
     * @param closed the time through which no more rows are to come, and through which timers and expiry listeners have
     *     run: {@link Times#START} until some time has closed, and {@link Times#END} at the end. The watermark never
     *     goes beyond it
     * @return the greatest time that no result to come is stamped at or before; by default {@code closed}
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
