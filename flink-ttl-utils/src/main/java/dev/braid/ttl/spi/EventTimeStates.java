package dev.braid.ttl.spi;

import dev.braid.ttl.internal.eventtime.ExpiringStates;
import org.apache.flink.util.function.RunnableWithException;

/** The event-time TTL states of one function. Its operator makes each call through this, which tells them its time. */
public interface EventTimeStates {
    /** Runs the function's {@code open}, in which it may declare such states. */
    static EventTimeStates open(ExpiryHost<?, ?> host, RunnableWithException openFunction) throws Exception {
        return ExpiringStates.open(host, openFunction);
    }

    /** Whether the function has declared none, so that it may be called directly. */
    boolean isEmpty();

    /** The time is {@code Times.START} for a row without one. */
    void inRow(long time, RunnableWithException userCode) throws Exception;

    void inTimer(long time, RunnableWithException userCode) throws Exception;

    void inProcessingTimer(RunnableWithException userCode) throws Exception;

    /** To be called when all timers for a watermark have fired. */
    void passed(long watermark);
}
