package dev.braid.engine.operator;

import dev.braid.engine.state.StateSignature;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Public so that Braid's operators can be found in a job's graph. */
public final class BraidOperatorFactory<O> extends MultipleInputFactory<O> {
    private static final long serialVersionUID = 1L;

    private final OperatorSpec<O> spec;

    BraidOperatorFactory(OperatorSpec<O> spec) {
        super(BraidOperator.class);
        this.spec = spec;
    }

    public StateSignature signature() {
        return spec.signature();
    }

    @Override
    protected MultipleInputStreamOperator<O> create(StreamOperatorParameters<O> parameters) {
        return new BraidOperator<>(parameters, spec);
    }
}
