package dev.braid.engine.operator;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;

/** Takes unions apart, and puts a {@link UnionOperator} where Flink's union would end time early. */
public final class Unions {
    private Unions() {}

    /** The same rows. A union of bounded and endless streams gets an operator of this uid, which has no state. */
    public static <T> DataStream<T> keepingTime(DataStream<T> stream, String uid) {
        List<Transformation<?>> branches = new ArrayList<>();
        addBranches(stream.getTransformation(), branches);
        long bounded = branches.stream().filter(Upstream::isBounded).count();
        return bounded == 0 || bounded == branches.size() ? stream : merge(stream, branches, uid);
    }

    /** As {@link #keepingTime}, but whatever the sources declare, since one may end without having said that it can. */
    public static <T> DataStream<T> merge(DataStream<T> union, String uid) {
        List<Transformation<?>> branches = new ArrayList<>();
        addBranches(union.getTransformation(), branches);
        return branches.size() == 1 ? union : merge(union, branches, uid);
    }

    public static boolean isUnion(DataStream<?> stream) {
        return stream.getTransformation() instanceof UnionTransformation<?>;
    }

    /** The union of what a step makes of each direct branch of a union, given the branch and its index. */
    public static <I, O> DataStream<O> mapBranches(
            DataStream<I> union, BiFunction<DataStream<I>, Integer, DataStream<O>> step) {
        StreamExecutionEnvironment env = union.getExecutionEnvironment();
        List<Transformation<O>> mapped = new ArrayList<>();
        for (Transformation<?> branch : union.getTransformation().getInputs()) {
            @SuppressWarnings("unchecked") // A union's inputs have its type.
            var stream = new DataStream<>(env, (Transformation<I>) branch);
            mapped.add(step.apply(stream, mapped.size()).getTransformation());
        }
        return new DataStream<>(env, new UnionTransformation<>(mapped));
    }

    private static <T> DataStream<T> merge(DataStream<T> union, List<Transformation<?>> branches, String uid) {
        StreamExecutionEnvironment env = union.getExecutionEnvironment();
        var merge = new MultipleInputTransformation<T>(
                "union " + uid, new UnionOperator.Factory<>(branches.size()), union.getType(), env.getParallelism());
        merge.setParallelism(env.getParallelism(), false);
        branches.forEach(merge::addInput);
        return new MultipleConnectedStreams(env).transform(merge).uid(uid);
    }

    private static void addBranches(Transformation<?> step, List<Transformation<?>> branches) {
        if (step instanceof UnionTransformation<?>) {
            step.getInputs().forEach(branch -> addBranches(branch, branches));
        } else {
            branches.add(step);
        }
    }
}
