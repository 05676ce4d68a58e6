package dev.braid.join;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/** Makes a join's result from two rows. For side outputs, times or a life cycle, extend {@link RichJoiner}. */
@FunctionalInterface
public interface Joiner<L extends @Nullable Object, R extends @Nullable Object, O> extends Function {
    /**
     * In an outer join the missing side is null. The rows must not be changed.
     *
     * @return the result, or null for none
     */
    @Nullable
    O join(L left, R right) throws Exception;
}
