package dev.braid.join;

import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.jspecify.annotations.Nullable;

/** A joiner with Flink's life cycle and runtime context, and with the {@link JoinContext} of each result. */
public abstract class RichJoiner<L extends @Nullable Object, R extends @Nullable Object, O> extends AbstractRichFunction
        implements Joiner<L, R, O> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable JoinContext context;

    /** Called by the join before {@code open}. A unit test of a joiner may call it too. */
    public final void setContext(JoinContext context) {
        this.context = context;
    }

    /** Describes the result for which {@link #join} is being called. */
    protected final JoinContext context() {
        if (context == null) {
            throw new IllegalStateException("context() is available only while a join is calling this joiner");
        }
        return context;
    }
}
