package dev.braid.ttl;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.Warnings;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/**
 * A watermark strategy that one timestamp from the future cannot ruin. No row moves its watermark further than a row
 * stamped with the TaskManager's clock would. A row that is too far ahead of the clock does not move it at all, and by
 * default stops the job with a {@link JobStoppedException}. Get one from {@link Watermarks#guarded}. It is immutable.
 *
 * @param <T> the type of the rows
 */
public final class GuardedWatermarks<T> implements WatermarkStrategy<T> {
    private static final long serialVersionUID = 1L;

    /** The user's strategy. */
    private final WatermarkStrategy<T> strategy;
    /** In milliseconds. */
    private final long maxAhead;
    /** Whether a row that is too far ahead goes on, instead of stopping the job. */
    private final boolean letsThrough;

    GuardedWatermarks(WatermarkStrategy<T> strategy, long maxAhead, boolean letsThrough) {
        this.strategy = strategy;
        this.maxAhead = maxAhead;
        this.letsThrough = letsThrough;
    }

    /**
     * Sets how far ahead of the TaskManager's clock a row may be stamped. The default is one hour.
     *
     * @param span the greatest lead that is not taken for a wrong timestamp
     * @return a new strategy with that limit
     * @throws IllegalArgumentException if the span is negative, or not a whole number of milliseconds
     */
    public GuardedWatermarks<T> maxAhead(Duration span) {
        return new GuardedWatermarks<>(strategy, Times.nonNegativeMillis(span, "maxAhead"), letsThrough);
    }

    /**
     * Passes on a row that is too far ahead of the clock, where by default it would stop the job. The row is logged,
     * and keeps its own timestamp, since a watermark strategy has no other output to send it to. It still does not move
     * the watermark.
     *
     * @return a new strategy that lets such rows through
     */
    public GuardedWatermarks<T> letThrough() {
        return new GuardedWatermarks<>(strategy, maxAhead, true);
    }

    @Override
    public WatermarkGenerator<T> createWatermarkGenerator(WatermarkGeneratorSupplier.Context context) {
        return new Guard(strategy.createWatermarkGenerator(context));
    }

    @Override
    public TimestampAssigner<T> createTimestampAssigner(TimestampAssignerSupplier.Context context) {
        return strategy.createTimestampAssigner(context);
    }

    @Override
    public WatermarkAlignmentParams getAlignmentParameters() {
        return strategy.getAlignmentParameters();
    }

    private final class Guard implements WatermarkGenerator<T> {
        private final WatermarkGenerator<T> generator;
        private final Warnings warnings = new Warnings("guarded watermarks", System::currentTimeMillis);
        private long clock = Times.START;
        private long passed;

        Guard(WatermarkGenerator<T> generator) {
            this.generator = generator;
        }

        /** The clock is read only for a row that is beyond its last reading, so a backlog pays nothing. */
        @Override
        public void onEvent(T row, long time, WatermarkOutput output) {
            if (time > clock) {
                clock = System.currentTimeMillis();
            }
            if (time <= Times.plus(clock, maxAhead)) {
                generator.onEvent(row, Math.min(time, clock), output);
            } else if (letsThrough) {
                passed++;
                warnings.warn("ahead", () -> describe(time) + "; " + passed + " so far have been let through");
            } else {
                throw new JobStoppedException("The job has stopped because " + describe(time) + ". The row is "
                        + JobStoppedException.quote(row)
                        + ". Resume it with letThrough() on the guarded watermarks to pass such"
                        + " rows on, or with maxAhead(…) if their times are right");
            }
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {
            generator.onPeriodicEmit(output);
        }

        private String describe(long time) {
            return "a row is stamped " + Times.instant(time) + ", more than " + Times.span(maxAhead)
                    + " ahead of the clock";
        }
    }
}
