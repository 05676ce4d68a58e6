package dev.braid.view.spi;

import dev.braid.common.Wording;
import dev.braid.engine.report.Stops;
import dev.braid.view.internal.FillGraph;
import dev.braid.view.internal.ReaderWatch;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Which sources and view operators each view operator of a job reads, through any number of others. It grows while the
 * job is built. The clock and the view operators store it, each its own part, in a {@link ReaderWatch}; an operator of
 * its own would change the ids that Flink generates, and so orphan state.
 */
public final class Lineage {
    /** No value refers to its environment. */
    private static final Map<StreamExecutionEnvironment, Lineage> OF_JOB =
            Collections.synchronizedMap(new WeakHashMap<>());

    private static final String SQL_PREFIX = "sql-";

    private final Map<String, ReaderWatch.Origin> origins = new HashMap<>();

    /** For the outputs of view operators and clocks, by their transformation's id. */
    private final Map<Integer, Set<ReaderWatch.Origin>> upstream = new HashMap<>();

    private Lineage() {}

    private static Lineage of(DataStream<?> stream) {
        return OF_JOB.computeIfAbsent(stream.getExecutionEnvironment(), env -> new Lineage());
    }

    /** Declares something other than a view operator that needs every change of a view, such as a served copy. */
    public static void read(DataStream<?> changes, String reader) {
        of(changes).trace(List.of(changes), new ReaderWatch()).forEach(origin -> origin.add(reader));
    }

    /** Declares a view operator, which stores the watch. */
    public static void operator(List<DataStream<?>> inputs, String uid, DataStream<?> output, ReaderWatch watch) {
        Stops.keepLastCheckpoint(output.getExecutionEnvironment());
        Lineage job = of(output);
        Set<ReaderWatch.Origin> read = job.trace(inputs, watch);
        // The command prints a script's changes from whenever it is asked to.
        if (isOfScript(uid) || Wording.of(output.getExecutionEnvironment()) != Wording.SQL_COMMAND) {
            read.stream().filter(origin -> isChecked(uid, origin.name())).forEach(origin -> origin.add(uid));
        }
        ReaderWatch.Origin itself = job.origin(uid);
        watch.add(itself);
        read.add(itself);
        job.upstream.put(output.getId(), read);
    }

    /** Declares that one output of a clock, which stores the watch, has the rows of one input alone. */
    public static void stamped(DataStream<?> input, DataStream<?> output, ReaderWatch watch) {
        Lineage job = of(output);
        Set<ReaderWatch.Origin> sources = job.trace(List.of(input), watch);
        job.upstream.put(output.getId(), sources);
        FillGraph.of(output)
                .stamped(output, sources.stream().map(ReaderWatch.Origin::name).toList(), watch);
    }

    /** Declares an operator that stores the watch, and whose readers need have seen nothing before it. */
    public static void origin(DataStream<?> output, String uid, ReaderWatch watch) {
        Lineage job = of(output);
        ReaderWatch.Origin itself = job.origin(uid);
        watch.add(itself);
        job.upstream.put(output.getId(), Set.of(itself));
    }

    /** The view of a script that an operator belongs to, whose uid is {@code sql-VIEW-DIGEST}; or else the uid. */
    public static String owner(String uid) {
        int digest = uid.lastIndexOf('-');
        return isOfScript(uid) && digest > SQL_PREFIX.length() ? uid.substring(SQL_PREFIX.length(), digest) : uid;
    }

    public static boolean isOfScript(String uid) {
        return uid.startsWith(SQL_PREFIX);
    }

    /**
     * A script checks for itself who reads its tables and views, and lets a new view of a stream start from then on.
     * That leaves the operators within one view, for state from before those could {@linkplain Fills fill} each other.
     */
    private static boolean isChecked(String reader, String origin) {
        return !isOfScript(reader) || (isOfScript(origin) && owner(reader).equals(owner(origin)));
    }

    /** All that the streams come from. The watch takes each source that has no clock or view operator before it. */
    private Set<ReaderWatch.Origin> trace(List<DataStream<?>> streams, ReaderWatch watch) {
        Set<ReaderWatch.Origin> found = new HashSet<>();
        Set<Integer> seen = new HashSet<>();
        Deque<Transformation<?>> pending = new ArrayDeque<>();
        streams.forEach(stream -> pending.add(stream.getTransformation()));
        while (!pending.isEmpty()) {
            Transformation<?> step = pending.remove();
            if (!seen.add(step.getId())) {
                continue;
            }
            Set<ReaderWatch.Origin> known = upstream.get(step.getId());
            if (known != null) {
                found.addAll(known);
            } else if (step.getInputs().isEmpty()) {
                ReaderWatch.Origin source = origin(Objects.requireNonNullElse(step.getUid(), step.getName()));
                watch.add(source);
                found.add(source);
            } else {
                pending.addAll(step.getInputs());
            }
        }
        return found;
    }

    private ReaderWatch.Origin origin(String name) {
        return origins.computeIfAbsent(name, ReaderWatch.Origin::new);
    }
}
