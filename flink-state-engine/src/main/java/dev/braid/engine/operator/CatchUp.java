package dev.braid.engine.operator;

import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.TimestampsAndWatermarksTransformation;

/**
 * Whether a stream's first watermark in every run, and not only in the job's first, says that its sources have read
 * their backlog. A lookup waits for that after a restore, or it would answer from the table as the checkpoint left it.
 * No other stream is waited for, since it need send no watermark until its next row.
 */
public final class CatchUp {
    private CatchUp() {}

    /**
     * A source, or the factory of an operator, that may send a watermark as soon as it has caught up, with or without
     * rows, and none before.
     */
    public interface Announcer {
        boolean announcesCatchUp();
    }

    /** The factory of an operator whose first watermark is that of its first input. */
    public interface FollowsFirstInput {}

    public static boolean isAnnouncedBy(DataStream<?> stream) {
        List<Transformation<?>> origins = Upstream.origins(stream.getTransformation(), CatchUp::timeInputs);
        return origins.stream().anyMatch(CatchUp::announces)
                && origins.stream().allMatch(origin -> announces(origin) || Upstream.isBounded(origin));
    }

    private static boolean announces(Transformation<?> step) {
        Object origin = step instanceof SourceTransformation<?, ?, ?> read
                ? read.getSource()
                : step instanceof AbstractMultipleInputTransformation<?> merge ? merge.getOperatorFactory() : step;
        return origin instanceof Announcer announcer && announcer.announcesCatchUp();
    }

    /** The inputs whose first watermarks a step waits for and passes on. It has none if it makes its own. */
    private static List<Transformation<?>> timeInputs(Transformation<?> step) {
        if (step instanceof AbstractMultipleInputTransformation<?> merge) {
            if (merge.getOperatorFactory() instanceof FollowsFirstInput) {
                return step.getInputs().subList(0, 1);
            }
            return merge.getOperatorFactory() instanceof BraidOperatorFactory<?> ? step.getInputs() : List.of();
        }
        return step instanceof TimestampsAndWatermarksTransformation<?> ? List.of() : step.getInputs();
    }
}
