package dev.braid.join;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/** Makes a result from a fact and either its row of the table or the reason why it has none. */
@FunctionalInterface
public interface ReasonJoiner<F, V, O> extends Function {
    /**
     * Exactly one of {@code row} and {@code miss} is null. The fact and the row must not be changed.
     *
     * @return the result, or null for none
     */
    @Nullable
    O join(F fact, @Nullable V row, @Nullable Miss miss) throws Exception;
}
