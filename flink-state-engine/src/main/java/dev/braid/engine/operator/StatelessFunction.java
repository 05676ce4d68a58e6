package dev.braid.engine.operator;

import java.util.ArrayList;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** An operator without state, which runs the life cycle of the users' functions that its body calls. */
public final class StatelessFunction<I, O> extends RichFlatMapFunction<I, O> {
    private static final long serialVersionUID = 1L;

    private final FlatMapFunction<I, O> body;
    private final ArrayList<Function> called = new ArrayList<>();

    /** A null stands for a function that the user left out. */
    public StatelessFunction(FlatMapFunction<I, O> body, @Nullable Function... functions) {
        this.body = body;
        for (Function function : functions) {
            if (function != null) {
                called.add(function);
            }
        }
    }

    @Override
    public void open(OpenContext context) throws Exception {
        for (Function function : called) {
            FunctionUtils.setFunctionRuntimeContext(function, getRuntimeContext());
            FunctionUtils.openFunction(function, context);
        }
    }

    @Override
    public void flatMap(I row, Collector<O> out) throws Exception {
        body.flatMap(row, out);
    }

    @Override
    public void close() throws Exception {
        for (Function function : called) {
            FunctionUtils.closeFunction(function);
        }
    }
}
