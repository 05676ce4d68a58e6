package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Runs a logic's due work a budget at a time, and sends the watermark and the idleness that trail it. Further turns run
 * from ordinary mail, which, unlike that of Flink's interruptible timers, the end of input cannot overtake.
 */
final class DueWorkScheduler {
    private final ClosedTime time;
    private final WorkBudget budget;
    private final MailboxExecutor mailbox;
    private final ProcessingTimeService timers;
    private final Output<?> output;

    @SuppressWarnings("NullAway.Init") // No mail or timer runs before the operator has opened.
    private OperatorLogic logic;

    private long alarm = Times.END;
    private boolean mailPending;
    private boolean stopped;
    private boolean idle;

    DueWorkScheduler(
            ClosedTime time,
            WorkBudget budget,
            MailboxExecutor mailbox,
            ProcessingTimeService timers,
            Output<?> output) {
        this.time = time;
        this.budget = budget;
        this.mailbox = mailbox;
        this.timers = timers;
        this.output = output;
    }

    /** The scheduler exists before its logic, because a logic may find work that is due while it restores. */
    void serve(OperatorLogic opened) {
        logic = opened;
    }

    void now() throws Exception {
        if (idle && !time.isIdle()) {
            idle = false;
            output.emitWatermarkStatus(WatermarkStatus.ACTIVE);
        }
        if (!mailPending && !stopped && !runTurn()) {
            soon();
        }
    }

    void soon() {
        if (mailPending || stopped) {
            return;
        }
        mailPending = true;
        mailbox.execute(
                () -> {
                    mailPending = false;
                    now();
                },
                "Braid's due work");
    }

    /** Runs a turn once the clock reads this, unless an earlier alarm is set. */
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    void at(long clock) {
        if (clock < alarm) {
            alarm = clock;
            timers.registerTimer(clock, fired -> {
                if (fired == alarm) {
                    alarm = Times.END;
                    now();
                }
            });
        }
    }

    void finish() throws Exception {
        boolean done = false;
        while (!done) {
            done = runTurn();
        }
        stop();
    }

    void stop() {
        stopped = true;
    }

    private boolean runTurn() throws Exception {
        budget.begin();
        boolean done = logic.advance(budget);
        long watermark = logic.watermark();
        // The final watermark also ends whatever is downstream, so it waits for the last turn.
        if ((done || watermark != Times.END) && time.send(watermark)) {
            output.emitWatermark(new Watermark(watermark));
        }
        if (done && !idle && time.isIdle()) {
            idle = true;
            output.emitWatermarkStatus(WatermarkStatus.IDLE);
        }
        return done;
    }
}
