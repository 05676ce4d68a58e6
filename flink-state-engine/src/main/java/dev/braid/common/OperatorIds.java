package dev.braid.common;

import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Lets the operators that Braid adds without a uid build under {@code pipeline.auto-generate-uids=false}. */
public final class OperatorIds {
    /** Flink looks for state under an operator's hash first, and then under its own id. None is stored under this. */
    private static final String NO_STATE = "b4a1d000000000000000000000000000";

    private OperatorIds() {}

    /**
     * Marks an operator that never holds state. It gets a hash and no uid, since a hash changes no id in the job. A
     * uid would change its own, under which a savepoint records that it has finished, and the generated ids of the
     * user's operators after it, which may hold state.
     */
    public static <T> SingleOutputStreamOperator<T> stateless(SingleOutputStreamOperator<T> operator) {
        return operator.setUidHash(NO_STATE);
    }
}
