package dev.braid.engine.operator;

import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Makes an operator of several inputs, which Flink builds only through a factory and puts at the head of a chain. */
@SuppressWarnings("rawtypes") // Flink's signature.
public abstract class MultipleInputFactory<O> extends AbstractStreamOperatorFactory<O> {
    private static final long serialVersionUID = 1L;

    private final Class<? extends StreamOperator> operatorClass;

    protected MultipleInputFactory(Class<? extends StreamOperator> operatorClass) {
        this.operatorClass = operatorClass;
        this.chainingStrategy = ChainingStrategy.HEAD;
    }

    protected abstract MultipleInputStreamOperator<O> create(StreamOperatorParameters<O> parameters);

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public final <T extends StreamOperator<O>> T createStreamOperator(StreamOperatorParameters<O> parameters) {
        return (T) create(parameters);
    }

    @Override
    public final Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader classLoader) {
        return operatorClass;
    }
}
