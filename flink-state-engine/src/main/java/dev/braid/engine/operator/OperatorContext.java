package dev.braid.engine.operator;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Storage;
import dev.braid.engine.report.Claims;
import dev.braid.common.Wording;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.OutputTag;

/** What the operator gives its {@link OperatorLogic}. */
public interface OperatorContext<O> {
    /** The operator's uid, for messages. */
    String uid();

    Storage storage();

    /** For the little state that is not keyed, such as a broadcast table. */
    OperatorStateStore operatorState();

    ClosedTime time();

    OperatorMetrics metrics();

    Warnings warnings();

    GrowthMonitor growth();

    WaitMonitor waits();

    Claims claims();

    Wording wording();

    <T> TypeSerializer<T> serializer(TypeInformation<T> type);

    /** Runs the life cycle of a user's function, if it is a rich or a checkpointed one, and returns it. */
    <F> F adopt(F function) throws Exception;

    /** Makes a key current for a rich function's own keyed state. Any use of a paged state undoes it. */
    void select(Key key);

    /** Makes a rich function's request for keyed state fail, as on any stream that is not keyed. */
    void withholdKeyedState();

    /** Sends a result; at {@code Times.START}, without a timestamp. */
    void emit(O result, long time);

    <X> void emit(OutputTag<X> output, X row, long time);

    /** Processing time, which never goes back within a run. */
    long clock();

    /** Has {@link OperatorLogic#advance} called once the clock reads this, unless an earlier call is pending. */
    void advanceAt(long clock);

    /** Has {@link OperatorLogic#advance} called soon, for work that a row has left. */
    void advanceSoon();
}
