package dev.braid.engine.operator;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.util.functions.StreamingFunctionUtils;
import org.apache.flink.util.IOUtils;

/** The life cycle that Flink gives an operator's one function, for the several that ours may have. */
final class UserFunctions implements CheckpointListener {
    private final List<Object> functions = new ArrayList<>();

    void open(Object function, RuntimeContext runtime, StateInitializationContext state) throws Exception {
        if (functions.stream().anyMatch(opened -> opened == function)) {
            return;
        }
        functions.add(function);
        if (function instanceof RichFunction rich) {
            rich.setRuntimeContext(runtime);
        }
        if (function instanceof Function any) {
            StreamingFunctionUtils.restoreFunctionState(state, any);
        }
        if (function instanceof RichFunction rich) {
            rich.open(DefaultOpenContext.INSTANCE);
        }
    }

    void snapshot(StateSnapshotContext context, OperatorStateBackend backend) throws Exception {
        for (Function function : all(Function.class)) {
            StreamingFunctionUtils.snapshotFunctionState(context, backend, function);
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        for (CheckpointListener function : all(CheckpointListener.class)) {
            function.notifyCheckpointComplete(checkpointId);
        }
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) throws Exception {
        for (CheckpointListener function : all(CheckpointListener.class)) {
            function.notifyCheckpointAborted(checkpointId);
        }
    }

    void close() throws Exception {
        IOUtils.closeAll(all(RichFunction.class).stream()
                .<AutoCloseable>map(function -> function::close)
                .toList());
    }

    private <F> List<F> all(Class<F> kind) {
        return functions.stream().filter(kind::isInstance).map(kind::cast).toList();
    }
}
