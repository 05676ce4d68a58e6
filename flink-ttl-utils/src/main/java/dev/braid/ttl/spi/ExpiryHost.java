package dev.braid.ttl.spi;

import java.io.IOException;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;

/** What event-time TTL needs from the operator that runs a user's function. */
public interface ExpiryHost<K, O> {
    Function function();

    /** The one that the function has, and gets its keyed state from. */
    RuntimeContext runtime();

    OperatorStateStore operatorState();

    K currentKey() throws Exception;

    void emit(O result, long time);

    <X> void emit(OutputTag<X> tag, X value, long time);

    /** Timers that the user's function neither sees nor can delete. They fire after its own for a watermark. */
    Timers timers(String state, RunnableWithException onTimer) throws Exception;

    /** The watermark for which timers are firing, or last did. */
    long firingWatermark();

    /** Whether the restored snapshot may lack timers that were set when it was taken. */
    boolean mayHaveLostTimers();

    /** Runs the action under each key that has something in the named state. */
    void forEachKey(String state, RunnableWithException action) throws Exception;

    /** The event-time timers of one state, under the current key. */
    interface Timers {
        void register(long time) throws IOException;

        void delete(long time) throws IOException;
    }
}
