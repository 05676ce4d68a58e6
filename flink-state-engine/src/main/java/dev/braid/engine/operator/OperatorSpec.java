package dev.braid.engine.operator;

import dev.braid.common.Wording;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.StateSignature;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;

/** Everything that a subtask needs to start. */
record OperatorSpec<O>(
        String uid, StateSignature signature, List<InputSpec<?>> ports, Wording wording, OperatorLogic.Factory<O> logic)
        implements Serializable {
    /**
     * One input. The label names it in metrics and messages.
     *
     * @param mayEndEarly see {@link Upstream#mayEndEarly}
     * @param announcesCatchUp see {@link CatchUp}
     */
    record InputSpec<T>(
            String label, KeySelector<T, Key> keys, long grace, boolean mayEndEarly, boolean announcesCatchUp)
            implements Serializable {}
}
