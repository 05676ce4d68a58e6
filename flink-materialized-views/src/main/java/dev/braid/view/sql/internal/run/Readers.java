package dev.braid.view.sql.internal.run;

import dev.braid.connect.InputException;
import dev.braid.view.Weighted;
import dev.braid.view.sql.SqlRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the changes of a table or a view, and remembers who has read them from the start. One who joins at a
 * restore would get retractions of rows that it never saw, and miss the rest in silence, so that is refused.
 */
final class Readers implements MapFunction<Weighted<SqlRow>, Weighted<SqlRow>>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final String relation;

    /** What a message calls each reader, by its id. It grows while the job is built. */
    private final HashMap<String, String> readers = new HashMap<>();

    private transient @Nullable ListState<List<String>> stored;

    Readers(String relation) {
        this.relation = relation;
    }

    void add(String id, String name) {
        readers.put(id, name);
    }

    @Override
    public Weighted<SqlRow> map(Weighted<SqlRow> change) {
        return change;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        stored = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("braid.readers.v1", Types.LIST(Types.STRING)));
        for (List<String> earlier : stored.get()) {
            readers.forEach((id, name) -> {
                if (!earlier.contains(id)) {
                    throw new SuppressRestartsException(new InputException(name
                            + " is new or has changed since the checkpoint, so it has missed the"
                            + " earlier rows of "
                            + relation
                            + ". Have it read tables that are declared again under new names, or"
                            + " start the job afresh"));
                }
            });
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        Objects.requireNonNull(stored).update(List.of(new ArrayList<>(readers.keySet())));
    }
}
