package dev.braid.ttl.internal.eventtime;

import dev.braid.common.Times;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.flink.util.function.RunnableWithException;

/** The event time of the call that the user's function is in: that of its row or timer, or the watermark if later. */
final class CallClock {
    private enum Call {
        NONE,
        TIMED,
        ROW_WITHOUT_TIME
    }

    private final Queue<RunnableWithException> afterCall = new ArrayDeque<>();
    private Call call = Call.NONE;
    private long now = Times.START;
    private long watermark = Times.START;

    void inRow(long time, RunnableWithException userCode) throws Exception {
        run(time == Times.START ? Call.ROW_WITHOUT_TIME : Call.TIMED, time, userCode);
    }

    void inTimer(long time, RunnableWithException userCode) throws Exception {
        run(Call.TIMED, time, userCode);
    }

    void inProcessingTimer(RunnableWithException userCode) throws Exception {
        run(Call.TIMED, watermark, userCode);
    }

    private void run(Call kind, long time, RunnableWithException userCode) throws Exception {
        Call outer = call;
        long outerNow = now;
        call = kind;
        now = Math.max(time, watermark);
        userCode.run();
        call = outer;
        now = outerNow;
        while (outer == Call.NONE && !afterCall.isEmpty()) {
            afterCall.remove().run();
        }
    }

    /** Keeps a callback from running in the middle of the user's own code. */
    void afterCall(RunnableWithException action) {
        afterCall.add(action);
    }

    long now(String stateName) {
        return switch (call) {
            case TIMED -> now;
            case ROW_WITHOUT_TIME ->
                throw new IllegalStateException("State \"" + stateName + "\" expires by event time, but this row has"
                        + " no timestamp; give the stream a WatermarkStrategy with a timestamp assigner");
            case NONE ->
                throw new IllegalStateException("State \"" + stateName + "\" expires by event time, so it can be used"
                        + " only in processElement and onTimer, and not in open or an expiry callback");
        };
    }

    /** The last watermark passed on. While timers fire, that is the one before the watermark that fires them. */
    long watermark() {
        return watermark;
    }

    void passed(long newWatermark) {
        watermark = Math.max(watermark, newWatermark);
    }
}
