package dev.braid.connect.kafka.internal;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.serialization.RuntimeContextInitializationContextAdapters;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;

/**
 * Serializes rows ahead of the sink. Each subtask makes sure of the topic before its first row, or a broker that
 * creates topics on demand would create this one with its own defaults.
 */
public final class Encoder<T> extends RichFlatMapFunction<T, Encoded> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final Target target;
    private final Encoding<T> encoding;
    private transient boolean restored;

    public Encoder(Target target, Encoding<T> encoding) {
        this.target = target;
        this.encoding = encoding;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
        restored = context.isRestored();
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {}

    @Override
    public void open(OpenContext context) throws Exception {
        try {
            target.prepare();
        } catch (Brokers.Problem problem) {
            if (restored) {
                throw problem;
            }
            throw problem.fatal();
        }
        encoding.open(RuntimeContextInitializationContextAdapters.serializationAdapter(getRuntimeContext()));
    }

    @Override
    public void flatMap(T row, Collector<Encoded> out) {
        out.collect(encoding.encode(row));
    }
}
