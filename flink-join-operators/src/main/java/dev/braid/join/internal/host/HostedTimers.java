package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.TimerQueue;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.TimerService;
import org.jspecify.annotations.Nullable;

/**
 * A hosted function's timers. As on Flink's operator, all that are due fire in order of time, with no row or checkpoint
 * between them.
 */
final class HostedTimers implements TimerService {
    private final OperatorContext<?> context;
    private final Supplier<Key> currentKey;
    private final StoredTimers eventTime;
    private final StoredTimers processingTime;
    private final TimerQueue.Handler onEventTime;
    private final TimerQueue.Handler onProcessingTime;
    private final boolean firesPastTimersSoon;
    private long watermark = Times.START;
    private long alarmTime = Times.END;
    private @Nullable ScheduledFuture<?> alarm;

    /** Unless {@code firesPastTimersSoon}, a timer that is set behind the watermark waits for the next, as in Flink. */
    HostedTimers(
            OperatorContext<?> context,
            Supplier<Key> currentKey,
            TimerQueue.Handler onEventTime,
            TimerQueue.Handler onProcessingTime,
            boolean firesPastTimersSoon)
            throws Exception {
        this.context = context;
        this.currentKey = currentKey;
        this.eventTime = new StoredTimers(context.storage(), "timers.event");
        this.processingTime = new StoredTimers(context.storage(), "timers.processing");
        this.onEventTime = onEventTime;
        this.onProcessingTime = onProcessingTime;
        this.firesPastTimersSoon = firesPastTimersSoon;
        wakeBy(processingTime.earliest());
    }

    /** Sets the timers of one of a stock operator's queues, which Flink names after the service and the domain. */
    StockEntry.Reader inherit(StockState stock, String queue) {
        return switch (queue) {
            case "_timer_state/event_user-timers" -> timer -> eventTime.add(timer.key(), timer.time());
            case "_timer_state/processing_user-timers" ->
                timer -> {
                    processingTime.add(timer.key(), timer.time());
                    wakeBy(timer.time());
                };
            default ->
                throw stock.refusal("it holds the timers \"" + queue + "\", which are not those of a"
                        + " KeyedCoProcessFunction. If the old operator was intervalJoin, use IntervalJoin;"
                        + " otherwise keep it");
        };
    }

    /** Returns whether any timer was due. */
    boolean advanceTo(long newWatermark) throws Exception {
        watermark = Math.max(watermark, newWatermark);
        return eventTime.fire(watermark, onEventTime);
    }

    @Override
    public long currentProcessingTime() {
        return context.clock();
    }

    @Override
    public long currentWatermark() {
        return watermark;
    }

    @Override
    public void registerEventTimeTimer(long time) {
        eventTime.add(currentKey.get(), time);
        if (firesPastTimersSoon && time <= watermark) {
            context.advanceSoon();
        }
    }

    @Override
    public void deleteEventTimeTimer(long time) {
        eventTime.remove(currentKey.get(), time);
    }

    @Override
    public void registerProcessingTimeTimer(long time) {
        processingTime.add(currentKey.get(), time);
        wakeBy(time);
    }

    @Override
    public void deleteProcessingTimeTimer(long time) {
        processingTime.remove(currentKey.get(), time);
    }

    private void wakeBy(long time) {
        if (time < alarmTime) {
            if (alarm != null) {
                alarm.cancel(false);
            }
            alarmTime = time;
            alarm = context.clockService().registerTimer(time, this::wake);
        }
    }

    /** A cancelled alarm may have been on its way. Timers that are set meanwhile leave the next alarm to this. */
    private void wake(long time) throws Exception {
        if (time == alarmTime) {
            alarmTime = Times.START;
            processingTime.fire(Math.max(time, Times.START + 1), onProcessingTime);
            alarm = null;
            alarmTime = Times.END;
            wakeBy(processingTime.earliest());
        }
    }
}
