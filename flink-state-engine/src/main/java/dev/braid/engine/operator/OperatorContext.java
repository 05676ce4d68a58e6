package dev.braid.engine.operator;

import dev.braid.common.Wording;
import dev.braid.engine.keys.Key;
import dev.braid.engine.report.Claims;
import dev.braid.engine.state.Storage;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.OutputTag;

/** What the operator gives its {@link OperatorLogic}. */
public interface OperatorContext<O> {
    /** The operator's uid, for messages. */
    String uid();

    Storage storage();

    /** For the little state that is not keyed, such as a broadcast table. */
    OperatorStateStore operatorState();

    /** Whether keyed state was restored into this operator. One that is new in a restored job has none. */
    boolean hasRestoredState();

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

    /** As {@link #adopt(Object)}, for a function that is to find its keyed state in this store and not in Flink's. */
    void adopt(Function function, KeyedStateStore keyedState) throws Exception;

    /** Makes a key current for the keyed state that rich functions have in Flink's backend, until the next call. */
    void select(Key key);

    /** Makes a rich function's request for keyed state fail, as on any stream that is not keyed. */
    void withholdKeyedState();

    /** Sends a result; at {@code Times.START}, without a timestamp. */
    void emit(O result, long time);

    /** Has {@link #emit(Object, long)} pass each time through this function. */
    void stampWith(LongUnaryOperator times);

    <X> void emit(OutputTag<X> output, X row, long time);

    /** Sends a watermark now, which no checkpoint's barrier can come before. It must promise nothing about results. */
    void announce(long watermark);

    /** Sends a record as it is. Unlike {@link #emit}, it can give a result the timestamp {@code Times.START}. */
    void emitRecord(StreamRecord<O> record);

    <X> void emitRecord(OutputTag<X> output, StreamRecord<X> record);

    /** Whether the row that is being received has a timestamp, be that {@code Times.START}. */
    boolean rowIsStamped();

    /** For callbacks at a time of the clock that are not part of {@link OperatorLogic#advance}. */
    ProcessingTimeService clockService();

    /** Processing time, which never goes back within a run. */
    long clock();

    /** Has {@link OperatorLogic#advance} called once the clock reads this, unless an earlier call is pending. */
    void advanceAt(long clock);

    /** Has {@link OperatorLogic#advance} called soon, for work that a row has left. */
    void advanceSoon();
}
