package dev.braid.view.internal;

import dev.braid.view.step.StepClock;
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

    /**
     * One input and its outputs. The lists grow while the job is being built.
     *
     * @param tag for its stamped records
     * @param arrivals for the same records, each with its time and its place in the order of arrival
     * @param watermarks for the input's watermark at the end of each step in which it has moved
     */
    public record Input<T>(Role role, OutputTag<T> tag, List<Arrivals<T, ?>> arrivals, List<OutputTag<Long>> watermarks)
            implements Serializable {}

    /** An output of what a function makes of each record's arrival. */
    public record Arrivals<T, R>(StepClock.ArrivalFunction<T, R> function, OutputTag<R> tag) implements Serializable {}
}
