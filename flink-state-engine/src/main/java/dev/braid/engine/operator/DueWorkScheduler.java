package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Runs a logic's due work a budget at a time, and sends the watermark and the idleness that trail it. Further turns run
 * from ordinary mail, which, unlike that of Flink's interruptible timers, the end of input cannot overtake.
 */
final class DueWorkScheduler {
    private final OperatorLogic logic;
    private final ClosedTime time;
    private final WorkBudget budget;
    private final MailboxExecutor mailbox;
    private final Output<?> output;
    private boolean mailPending;
    private boolean stopped;
    private boolean idle;

    DueWorkScheduler(
            OperatorLogic logic, ClosedTime time, WorkBudget budget, MailboxExecutor mailbox, Output<?> output) {
        this.logic = logic;
        this.time = time;
        this.budget = budget;
        this.mailbox = mailbox;
        this.output = output;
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
