package dev.braid.view.internal;

import dev.braid.common.OperatorIds;
import dev.braid.common.Wording;
import dev.braid.engine.operator.Unions;
import dev.braid.view.Weighted;
import dev.braid.view.spi.Fills;
import dev.braid.view.spi.Lineage;
import java.util.ArrayDeque;
import java.util.Collection;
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
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;

/** Which operators a new reader of each stream would be filled from. It grows while the job is built. */
public final class FillGraph {
    /** No value refers to its environment. */
    private static final Map<StreamExecutionEnvironment, FillGraph> OF_JOB =
            Collections.synchronizedMap(new WeakHashMap<>());

    private final FillRoster roster = new FillRoster();

    /** For the outputs of clocks, view operators and exits, by their transformation's id. */
    private final Map<Integer, Supply> known = new HashMap<>();

    /**
     * What a stream comes from, through operators without state.
     *
     * @param holders the operators of a script among that. Each fills a new reader, or refuses it
     * @param unheld whether there is anything else
     * @param clocked whether any of it follows a script's clock
     * @param exits the views that it has left a script as, through any operators
     */
    public record Supply(Set<FillPlan> holders, boolean unheld, boolean clocked, Set<Fills.Exit> exits) {
        /** Whether a new reader can be given all of it. */
        public boolean fills() {
            return !unheld && holders.stream().allMatch(holder -> holder.replays);
        }

        public boolean hasHolder(String uidPrefix) {
            return holders.stream().anyMatch(holder -> holder.uid.startsWith(uidPrefix));
        }
    }

    private FillGraph() {}

    public static FillGraph of(StreamExecutionEnvironment env) {
        return OF_JOB.computeIfAbsent(env, unused -> new FillGraph());
    }

    public static FillGraph of(DataStream<?> stream) {
        return of(stream.getExecutionEnvironment());
    }

    public FillRoster roster() {
        return roster;
    }

    public Supply supply(List<? extends DataStream<?>> streams) {
        Set<FillPlan> holders = new HashSet<>();
        Set<Fills.Exit> exits = new HashSet<>();
        boolean unheld = false;
        boolean clocked = false;
        Set<Integer> seen = new HashSet<>();
        Deque<Transformation<?>> pending = new ArrayDeque<>();
        streams.forEach(stream -> pending.add(stream.getTransformation()));
        while (!pending.isEmpty()) {
            Transformation<?> step = pending.remove();
            Supply part = known.get(step.getId());
            if (part != null) {
                holders.addAll(part.holders);
                exits.addAll(part.exits);
                unheld |= part.unheld;
                clocked |= part.clocked;
            } else if (seen.add(step.getId())) {
                unheld |= step.getInputs().isEmpty();
                pending.addAll(step.getInputs());
            }
        }
        return new Supply(holders, unheld, clocked, exits);
    }

    /** Declares an output of a clock, which stores the watch, and the names of the sources behind it. */
    public void stamped(DataStream<?> output, Collection<String> sources, ReaderWatch watch) {
        var side = (SideOutputTransformation<?>) output.getTransformation();
        boolean ofScript = Lineage.isOfScript(
                Objects.requireNonNullElse(side.getInputs().get(0).getUid(), ""));
        known.put(output.getId(), new Supply(Set.of(), true, ofScript, Set.of()));
        if (ofScript) {
            watch.store(roster, side.getOutputTag(), sources);
        }
    }

    /**
     * Plans the part of a view operator that is about to be added.
     *
     * @param relayed the inputs of which some rows pass it without being kept
     */
    FillPlan plan(String uid, FillPlan.Role role, List<DataStream<?>> inputs, List<DataStream<?>> relayed) {
        Supply read = supply(inputs);
        boolean replays = read.clocked && role == FillPlan.Role.HOLDS && !supply(relayed).unheld;
        FillPlan plan = new FillPlan(uid, role, read.clocked, replays);
        if (plan.isOfScript()) {
            String view = Lineage.owner(uid);
            addReader(read, uid, view);
            // Within a view a new reader of state from before the lists is refused, by the ReaderWatch.
            read.holders.forEach(holder -> holder.mayHaveNewReaders |= !view.equals(Lineage.owner(holder.uid)));
        }
        return plan;
    }

    void added(FillPlan plan, List<DataStream<?>> inputs, List<DataStream<?>> relayed, DataStream<?> output) {
        Supply read = supply(inputs);
        Supply own = new Supply(Set.of(), true, plan.clocked && plan.role != FillPlan.Role.ENDS, read.exits);
        if (plan.isOfScript() && plan.role == FillPlan.Role.RELAYS) {
            own = read;
        } else if (plan.isOfScript()) {
            Set<FillPlan> holders = new HashSet<>(plan.replays ? supply(relayed).holders : Set.of());
            holders.add(plan);
            own = new Supply(holders, false, own.clocked, read.exits);
        }
        known.put(output.getId(), own);
    }

    /** See {@link Fills#exit}. */
    public <T> DataStream<Weighted<T>> exit(
            DataStream<Weighted<T>> view, Fills.Exit exit, String uid, String readerName, boolean surelyNew) {
        Supply read = supply(List.of(view));
        addReader(read, uid, readerName);
        if (!read.clocked) {
            return view;
        }
        read.holders.forEach(holder -> holder.mayHaveNewReaders |= surelyNew);
        ReaderWatch watch = new ReaderWatch();
        SingleOutputStreamOperator<Weighted<T>> output = view.transform(
                        uid, view.getType(), new FillExit<>(readerName, surelyNew, watch))
                .uid(uid);
        if (!Unions.isUnion(view)) {
            output.getTransformation()
                    .setParallelism(
                            view.getParallelism(), view.getTransformation().isParallelismConfigured());
        }
        known.put(output.getId(), new Supply(Set.of(), true, false, Set.of(exit)));
        Lineage.origin(output, uid, watch);
        return output;
    }

    /** The rows of both. */
    @SuppressWarnings("unchecked") // Flink's generic varargs.
    public <T> DataStream<Weighted<T>> union(DataStream<Weighted<T>> one, DataStream<Weighted<T>> other) {
        if (Wording.of(one.getExecutionEnvironment()) == Wording.JAVA) {
            return one.union(other);
        }
        boolean clocked = supply(List.of(one)).clocked;
        if (clocked == supply(List.of(other)).clocked) {
            return one.union(other);
        }
        return OperatorIds.stateless((clocked ? one.connect(other) : other.connect(one))
                .transform("union with constants", one.getType(), new ConstantUnion<>()));
    }

    private void addReader(Supply read, String uid, String name) {
        read.holders.forEach(holder -> holder.readers.put(uid, name));
        if (read.clocked) {
            roster.names.add(uid);
        }
    }
}
