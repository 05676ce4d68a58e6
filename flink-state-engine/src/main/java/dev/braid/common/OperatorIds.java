package dev.braid.common;

import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Lets a job build under {@code pipeline.auto-generate-uids=false} although some of its stateless operators have no
 * uid. Braid uses it for the operators that it adds by itself.
 */
public final class OperatorIds {
    /** Flink looks for state under an operator's hash first, and then under its own id. None is stored under this. */
    private static final String NO_STATE = "b4a1d000000000000000000000000000";

    private OperatorIds() {}

    /**
     * Marks an operator that never holds state, so that Flink does not ask for its uid.
     *
     * <p>The operator gets a uid hash and no uid, since a hash changes no id in the job. A uid would change the
     * operator's own id, under which a savepoint records that it has finished, and also the generated ids of the
     * operators after it, which may hold state.
     *
     * @param <T> the type of the operator's output
     * @param operator an operator without state
     * @return the operator that was given
     */
    public static <T> SingleOutputStreamOperator<T> stateless(SingleOutputStreamOperator<T> operator) {
        return operator.setUidHash(NO_STATE);
    }
}
