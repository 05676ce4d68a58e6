package dev.braid.ttl.internal.core;

import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

final class BraidOperatorFactory<O> extends AbstractStreamOperatorFactory<O> {
    private static final long serialVersionUID = 1L;

    private final Blueprint<O> blueprint;

    BraidOperatorFactory(Blueprint<O> blueprint) {
        this.blueprint = blueprint;
        this.chainingStrategy = ChainingStrategy.HEAD;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public <T extends StreamOperator<O>> T createStreamOperator(StreamOperatorParameters<O> parameters) {
        return (T) new BraidOperator<>(parameters, blueprint);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader classLoader) {
        return BraidOperator.class;
    }
}
