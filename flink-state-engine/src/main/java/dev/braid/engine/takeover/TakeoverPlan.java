package dev.braid.engine.takeover;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.state.StateSignature;
import dev.braid.engine.takeover.OperatorMatching.Successor;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The client's half of a takeover: it decides which stored state goes to which operator, and writes that down. */
public final class TakeoverPlan {
    private static final Logger LOG = LoggerFactory.getLogger(TakeoverPlan.class);

    private final StockSavepoint savepoint;
    private final OperatorMatching matching;
    private final boolean mayDropState;

    private TakeoverPlan(StockSavepoint savepoint, ReadableConfig settings, StreamGraph job) {
        this.savepoint = savepoint;
        this.matching = new OperatorMatching(job, savepoint.operators());
        this.mayDropState = settings.get(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE);
    }

    /** Points the job at metadata of its own, if its savepoint holds stock state for one of Braid's operators. */
    public static void apply(StreamExecutionEnvironment env) throws IOException {
        write(env.getConfiguration(), () -> env.getStreamGraph(false))
                .ifPresent(path -> env.configure(new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, path)));
    }

    /**
     * Returns the path that the job is to start from in place of its savepoint, if that holds stock state for one of
     * Braid's operators.
     *
     * @param job gives a graph of the job that nothing will run
     */
    public static Optional<String> write(ReadableConfig settings, Supplier<StreamGraph> job) throws IOException {
        String path = settings.get(StateRecoveryOptions.SAVEPOINT_PATH);
        if (path == null) {
            LOG.info("No state is taken over, as the job is not started from a savepoint");
            return Optional.empty();
        }
        StockSavepoint savepoint;
        try {
            savepoint = StockSavepoint.load(path, Thread.currentThread().getContextClassLoader());
        } catch (FileNotFoundException e) {
            // High availability runs main() again, and then restores a checkpoint. Otherwise Flink refuses the path.
            LOG.warn("No state is taken over, as there is no savepoint at {}", path);
            return Optional.empty();
        }
        TakeoverPlan plan = new TakeoverPlan(savepoint, settings, job.get());
        if (!plan.isNeeded()) {
            LOG.info("No state is taken over, as {} holds no stock state for Braid's operators", path);
            return Optional.empty();
        }
        return Optional.of(savepoint.writeVariant(plan.operators()));
    }

    private boolean isNeeded() throws IOException {
        for (Successor each : matching.successors()) {
            if (each.signature != null
                    && (each.stored == null ? mayHaveMissed(each.signature) : isStock(each, each.stored))) {
                return true;
            }
        }
        return false;
    }

    /** A function with no keyed state leaves only its id to tell by. */
    private boolean isStock(Successor heir, OperatorState stored) throws IOException {
        return StockSavepoint.keyedState(stored).isEmpty()
                ? !stored.getOperatorID().equals(heir.id)
                : savepoint.hasStockKeys(stored);
    }

    /** Whether an operator that would start empty could be the heir of some state that nothing claims. */
    private boolean mayHaveMissed(StateSignature signature) throws IOException {
        if (StockOperator.replacedBy(signature) != null) {
            for (OperatorState operator : matching.unclaimed()) {
                if (savepoint.hasStockKeys(operator)) {
                    return true;
                }
            }
        }
        return false;
    }

    private List<OperatorState> operators() throws IOException {
        List<OperatorState> operators = new ArrayList<>();
        boolean mayDrop = mayDropState;
        for (Successor each : matching.successors()) {
            OperatorState stored = each.stored;
            if (stored == null) {
                mayDrop &= each.signature == null || !mayHaveMissed(each.signature);
                continue;
            }
            LOG.info("\"{}\" gets the state of {}", each.name, describe(stored));
            operators.add(
                    each.signature != null && savepoint.hasStockKeys(stored)
                            ? withNote(each, each.signature, stored)
                            : renamed(each, stored));
        }
        List<String> orphans = matching.unclaimed().stream()
                .filter(TakeoverPlan::hasState)
                .map(TakeoverPlan::describe)
                .toList();
        if (!orphans.isEmpty() && !mayDrop) {
            throw new JobStoppedException("Cannot take over " + savepoint.folder() + ": the job has no operator for"
                    + " the state of " + String.join(", ", orphans) + ". " + remedyForOrphans());
        }
        return operators;
    }

    private String remedyForOrphans() {
        boolean isSql = matching.successors().stream()
                .map(each -> each.signature == null ? null : StockOperator.replacedBy(each.signature))
                .anyMatch(replaced -> replaced != null && replaced.isOfFlinkSql());
        return isSql
                ? "Start the same statements with the same settings as before, or the same compiled plan, and change"
                        + " them in a later step"
                : "Give the operator that follows each the same uid or, where there was none, call setUidHash on it"
                        + " with the id. It is simplest to change only the join in this step. If the join is meant to"
                        + " start empty, remove StateTakeover.prepare";
    }

    private static OperatorState renamed(Successor heir, OperatorState stored) {
        OperatorState copy = OperatorStates.empty(OperatorStates.name(stored).orElse(null), heir.uid, heir.id, stored);
        stored.getSubtaskStates().forEach(copy::putState);
        if (stored.getCoordinatorState() != null) {
            copy.setCoordinatorState(stored.getCoordinatorState());
        }
        return copy;
    }

    /** The operator state stays, for Flink to hand to the function as ever. */
    private OperatorState withNote(Successor heir, StateSignature signature, OperatorState stored) throws IOException {
        requireReadable(heir, signature, stored);
        var note = new TakeoverNote(savepoint.folder(), stored.getOperatorID().toHexString());
        OperatorState state = OperatorStates.empty(heir.name, heir.uid, heir.id, stored);
        for (Map.Entry<Integer, OperatorSubtaskState> subtask :
                stored.getSubtaskStates().entrySet()) {
            var kept = subtask.getValue().toBuilder().setManagedKeyedState(StateObjectCollection.empty());
            if (state.getStates().isEmpty()) {
                kept.setRawOperatorState(note.asState());
            }
            state.putState(subtask.getKey(), kept.build());
        }
        return state;
    }

    private static void requireReadable(Successor heir, StateSignature signature, OperatorState stored) {
        String refusal = "\"" + Objects.requireNonNullElse(heir.uid, heir.name) + "\" cannot take over the state of "
                + describe(stored) + ": ";
        if (StockOperator.replacedBy(signature) == null) {
            throw new JobStoppedException(refusal + "only an inner IntervalJoin that gives every pair, or a"
                    + " CoProcessJoin, can. Flink's interval join does not record which rows have found a partner");
        }
        if (!StockSavepoint.keyedState(stored).stream().allMatch(KeyGroupsSavepointStateHandle.class::isInstance)) {
            throw new JobStoppedException(refusal + "it is a checkpoint or a native savepoint. Resume the old job"
                    + " from it, and stop that with flink stop --type canonical");
        }
        for (OperatorSubtaskState subtask : stored.getStates()) {
            if (subtask.getRawKeyedState().hasState()
                    || subtask.getRawOperatorState().hasState()) {
                throw new JobStoppedException(refusal + "it has raw state, which neither intervalJoin nor"
                        + " connect().process() writes. Keep that operator");
            }
        }
    }

    private static boolean hasState(OperatorState operator) {
        return operator.getCoordinatorState() != null
                || operator.getStates().stream().anyMatch(OperatorSubtaskState::hasState);
    }

    private static String describe(OperatorState operator) {
        return "\"" + OperatorStates.name(operator).orElse("an operator") + "\" ("
                + OperatorStates.uid(operator)
                        .map(uid -> "uid " + uid)
                        .orElse("id " + operator.getOperatorID().toHexString())
                + ")";
    }
}
