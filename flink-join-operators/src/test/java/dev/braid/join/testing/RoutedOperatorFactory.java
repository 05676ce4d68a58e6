package dev.braid.join.testing;

import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/** Gives an operator the driver's output in place of the harness's own, for which Flink 1.20 has no setter. */
final class RoutedOperatorFactory extends AbstractStreamOperatorFactory<Object> {
    private static final long serialVersionUID = 1L;

    private final StreamOperatorFactory<Object> factory;
    private final transient OutputRouter output;

    RoutedOperatorFactory(StreamOperatorFactory<Object> factory, OutputRouter output) {
        this.factory = factory;
        this.output = output;
    }

    @Override
    @SuppressWarnings({"TypeParameterUnusedInFormals", "unchecked"}) // The signature is Flink's; any task will do.
    public <T extends StreamOperator<Object>> T createStreamOperator(StreamOperatorParameters<Object> parameters) {
        return StreamOperatorFactoryUtil.<Object, T>createOperator(
                        factory,
                        (StreamTask<Object, ?>) parameters.getContainingTask(),
                        parameters.getStreamConfig(),
                        output,
                        parameters.getOperatorEventDispatcher())
                .f0;
    }

    @Override
    @SuppressWarnings("rawtypes") // The signature is Flink's.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
        return factory.getStreamOperatorClass(loader);
    }
}
