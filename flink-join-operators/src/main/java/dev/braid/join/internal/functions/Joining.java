package dev.braid.join.internal.functions;

import dev.braid.join.Found;
import dev.braid.join.JoinOutput;
import dev.braid.join.Joiner;
import dev.braid.join.ReasonJoiner;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A call of either kind of joiner. */
@FunctionalInterface
public interface Joining<F, V, O> {
    @Nullable
    O join(F fact, long factTime, Found<V> found, long resultTime) throws Exception;

    static <F, V, O> Factory<F, V, O> of(Joiner<F, V, O> joiner) {
        return output -> {
            var call = new JoinerCall<>(output, joiner);
            return (fact, factTime, found, resultTime) -> {
                call.setMiss(found.miss());
                return call.join(fact, factTime, found.row(), found.time(), resultTime);
            };
        };
    }

    static <F, V, O> Factory<F, V, O> withReason(ReasonJoiner<F, V, O> joiner) {
        return output -> {
            output.adopt(joiner);
            return (fact, factTime, found, resultTime) -> joiner.join(fact, found.row(), found.miss());
        };
    }

    /** Opens the joiner in a subtask. */
    @FunctionalInterface
    interface Factory<F, V, O> extends Serializable {
        Joining<F, V, O> open(JoinOutput<O> output) throws Exception;
    }
}
