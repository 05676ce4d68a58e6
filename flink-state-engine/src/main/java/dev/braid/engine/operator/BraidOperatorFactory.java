package dev.braid.engine.operator;

import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

final class BraidOperatorFactory<O> extends MultipleInputFactory<O> {
    private static final long serialVersionUID = 1L;

    private final OperatorSpec<O> spec;

    BraidOperatorFactory(OperatorSpec<O> spec) {
        super(BraidOperator.class);
        this.spec = spec;
    }

    @Override
    protected MultipleInputStreamOperator<O> create(StreamOperatorParameters<O> parameters) {
        return new BraidOperator<>(parameters, spec);
    }
}
