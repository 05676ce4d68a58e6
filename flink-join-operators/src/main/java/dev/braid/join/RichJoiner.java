package dev.braid.join;

import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Joiner} with Flink's life cycle and runtime context. Its {@link #context()} gives the rows' times, the
 * reason why a row is unmatched, and side outputs.
 *
 * <pre>{@code
 * static class Delay extends RichJoiner<Order, Payment, Long> {
 *     private static final long serialVersionUID = 1L;
 *
 *     public Long join(Order order, Payment payment) {
 *         return context().rightTime().orElseThrow() - context().leftTime().orElseThrow();
 *     }
 * }
 * }</pre>
 *
 * @param <L> the left rows
 * @param <R> the right rows
 * @param <O> the results
 */
public abstract class RichJoiner<L extends @Nullable Object, R extends @Nullable Object, O> extends AbstractRichFunction
        implements Joiner<L, R, O> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable JoinContext context;

    /** Makes a joiner whose context is set once a join opens it. */
    public RichJoiner() {}

    /**
     * Gives the joiner its context. The join calls this before {@code open}, and a unit test of a joiner may call it
     * too.
     *
     * @param context what {@link #context()} is to return
     */
    public final void setContext(JoinContext context) {
        this.context = context;
    }

    /**
     * {@return the times and the side outputs of the result for which {@link #join} is being called}
     *
     * @throws IllegalStateException if no join has opened this joiner
     */
    protected final JoinContext context() {
        if (context == null) {
            throw new IllegalStateException("context() is available only while a join is calling this joiner");
        }
        return context;
    }
}
