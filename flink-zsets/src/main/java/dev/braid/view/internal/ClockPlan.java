package dev.braid.view.internal;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.util.OutputTag;

/**
 * A step clock's settings and inputs. The list grows while the job is being built.
 *
 * @param tickMillis zero if only the count ends a step
 */
public record ClockPlan(long tickMillis, long mostTransactions, List<Input<?>> inputs) implements Serializable {
    /** How an input bears on the first step. */
    public enum Role {
        PLAIN,
        /** Holds it open until the input's first watermark. */
        TABLE,
        /** Stays out of it. */
        MARKERS
    }

    /** One input, and the output for its stamped records. */
    public record Input<T>(Role role, OutputTag<T> tag) implements Serializable {}
}
