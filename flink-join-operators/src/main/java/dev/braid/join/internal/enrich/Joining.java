package dev.braid.join.internal.enrich;

import dev.braid.join.Joiner;
import dev.braid.join.ReasonJoiner;
import dev.braid.join.spi.JoinerCall;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.keys.Key;
import java.io.Serializable;
import org.apache.flink.api.common.functions.RichFunction;
import org.jspecify.annotations.Nullable;

/** A call of either kind of joiner. */
@FunctionalInterface
public interface Joining<F, V, O> {
    /** The key is the one under which a rich joiner keeps its state. */
    @Nullable
    O join(Key key, F fact, long factTime, Found<V> found, long resultTime) throws Exception;

    static <F, V, O> Factory<F, V, O> of(Joiner<F, V, O> joiner) {
        return context -> {
            var call = new JoinerCall<>(context, joiner);
            return (key, fact, factTime, found, resultTime) -> {
                call.setMiss(found.miss());
                return call.join(key, fact, factTime, found.row(), found.time(), resultTime);
            };
        };
    }

    static <F, V, O> Factory<F, V, O> withReason(ReasonJoiner<F, V, O> joiner) {
        return context -> {
            context.adopt(joiner);
            return (key, fact, factTime, found, resultTime) -> {
                if (joiner instanceof RichFunction) {
                    context.select(key);
                }
                return joiner.join(fact, found.row(), found.miss());
            };
        };
    }

    /** Opens the joiner in a subtask. */
    @FunctionalInterface
    interface Factory<F, V, O> extends Serializable {
        Joining<F, V, O> open(OperatorContext<O> context) throws Exception;
    }
}
