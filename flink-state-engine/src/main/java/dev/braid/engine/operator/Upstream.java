package dev.braid.engine.operator;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/**
 * What lies behind a stream in the job's graph. It walks the inputs itself, because Flink's list of a step's
 * predecessors stops at a broadcast.
 */
public final class Upstream {
    private Upstream() {}

    /** Whether every source behind the stream declares that it ends. */
    public static boolean isBounded(DataStream<?> stream) {
        return isBounded(stream.getTransformation());
    }

    static boolean isBounded(Transformation<?> step) {
        return origins(step, Transformation::getInputs).stream()
                .allMatch(source ->
                        source instanceof WithBoundedness known && known.getBoundedness() == Boundedness.BOUNDED);
    }

    /**
     * Whether the stream can bring the final watermark while rows are still to come. Wherever Flink merges streams, it
     * takes one that has ended beside one that is idle for the end of both. Braid's own operators do not.
     */
    static boolean mayEndEarly(Transformation<?> last) {
        return !isBounded(last)
                && origins(last, step -> keepsTime(step) ? List.of() : step.getInputs())
                                .size()
                        > 1;
    }

    static boolean hasBraidOperator(DataStream<?> stream) {
        return origins(stream.getTransformation(), step -> isBraidOperator(step) ? List.of() : step.getInputs())
                .stream()
                .anyMatch(Upstream::isBraidOperator);
    }

    private static boolean isBraidOperator(Transformation<?> step) {
        return step instanceof AbstractMultipleInputTransformation<?> operator
                && operator.getOperatorFactory() instanceof BraidOperatorFactory<?>;
    }

    private static boolean keepsTime(Transformation<?> step) {
        return step instanceof AbstractMultipleInputTransformation<?> merge
                && (merge.getOperatorFactory() instanceof BraidOperatorFactory<?>
                        || merge.getOperatorFactory() instanceof UnionOperator.Factory<?>);
    }

    /** The given steps and all those behind them, in the order of their ids, which puts a step after its inputs. */
    public static List<Transformation<?>> stepsOf(List<Transformation<?>> last) {
        return reached(last, Transformation::getInputs).stream()
                .sorted(Comparator.comparingInt(Transformation::getId))
                .toList();
    }

    /** The steps at which a walk from {@code last} ends, because they have no inputs that it is to follow. */
    static List<Transformation<?>> origins(
            Transformation<?> last, Function<Transformation<?>, List<Transformation<?>>> followed) {
        return reached(List.of(last), followed).stream()
                .filter(step -> followed.apply(step).isEmpty())
                .toList();
    }

    private static Set<Transformation<?>> reached(
            List<Transformation<?>> last, Function<Transformation<?>, List<Transformation<?>>> followed) {
        Set<Transformation<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Transformation<?>> unvisited = new ArrayDeque<>(last);
        while (!unvisited.isEmpty()) {
            Transformation<?> step = unvisited.pop();
            if (seen.add(step)) {
                unvisited.addAll(followed.apply(step));
            }
        }
        return seen;
    }
}
