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
 * A watermark strategy that a timestamp from the future cannot ruin. {@link Watermarks#guarded} makes it. Immutable.
 */
public final class GuardedWatermarks<T> implements WatermarkStrategy<T> {
    private static final long serialVersionUID = 1L;

    private final WatermarkStrategy<T> strategy;
    private final long maxAhead;
    private final boolean letsThrough;

    GuardedWatermarks(WatermarkStrategy<T> strategy, long maxAhead, boolean letsThrough) {
        this.strategy = strategy;
        this.maxAhead = maxAhead;
        this.letsThrough = letsThrough;
    }

    /** This strategy, with how far ahead of the TaskManager's clock a row may be stamped. The default is an hour. */
    public GuardedWatermarks<T> maxAhead(Duration span) {
        return new GuardedWatermarks<>(strategy, Times.nonNegativeMillis(span, "maxAhead"), letsThrough);
    }

    /**
     * This strategy, but a row that is too far ahead does not stop the job. It is logged, and goes on with its own
     * timestamp, since a watermark strategy has no other output. It still does not move the watermark.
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
