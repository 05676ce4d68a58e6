package dev.braid.flinksql.internal.plan;

import dev.braid.engine.takeover.TakeoverPlan;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.operations.ExternalModifyOperation;
import org.jspecify.annotations.Nullable;

/** Points a table environment's next job at the metadata by which Braid's joins take over the state of Flink's. */
public final class SqlTakeover {
    private final TableConfig config;
    private final Executor executor;

    /** The savepoint for which the last takeover wrote other metadata. */
    private @Nullable Redirect redirect;

    private record Redirect(String savepoint, String metadata) {}

    public SqlTakeover(TableConfig config, Executor executor) {
        this.config = config;
        this.executor = executor;
    }

    /** Does nothing unless the job is whole. The statement is what the planner was asked to translate into it. */
    public void prepare(List<Transformation<?>> job, Object statement) {
        if (endsInAStream(statement)) {
            return;
        }
        try {
            TakeoverPlan.write(
                            config, () -> (StreamGraph) executor.createPipeline(job, config.getConfiguration(), null))
                    .ifPresent(metadata -> {
                        redirect = new Redirect(config.get(StateRecoveryOptions.SAVEPOINT_PATH), metadata);
                        config.set(StateRecoveryOptions.SAVEPOINT_PATH, metadata);
                    });
        } catch (IOException e) {
            throw new TableException("Cannot read the savepoint whose state Braid's joins are to take over", e);
        }
    }

    /**
     * Points the configuration at the user's savepoint again, before each later job. The written metadata suits one job
     * only, and Flink's own join would find no rows in it.
     */
    public void undo() {
        if (redirect != null && redirect.metadata().equals(config.get(StateRecoveryOptions.SAVEPOINT_PATH))) {
            config.set(StateRecoveryOptions.SAVEPOINT_PATH, redirect.savepoint());
        }
        redirect = null;
    }

    /**
     * Whether the statement becomes part of a DataStream job. Such a job is not whole yet, so the state of its other
     * parts would seem to have no operator. The planner is asked the same for a statement set that is attached as for
     * one that is run, so only the caller tells them apart.
     */
    private static boolean endsInAStream(Object statement) {
        return (statement instanceof List<?> operations
                        && operations.stream().anyMatch(ExternalModifyOperation.class::isInstance))
                || StackWalker.getInstance()
                        .walk(calls ->
                                calls.anyMatch(call -> call.getMethodName().equals("attachAsDataStream")));
    }
}
