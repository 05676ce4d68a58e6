package dev.braid.engine.operator;

import dev.braid.engine.state.StateSignature;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Public so that Braid's operators can be found in a job's graph. */
public final class BraidOperatorFactory<O> extends MultipleInputFactory<O> {
    private static final long serialVersionUID = 1L;

    private final OperatorSpec<O> spec;
    private final boolean standsIn;

    /** @param standsIn whether it is to take the place of an operator of Flink's that has two inputs */
    BraidOperatorFactory(OperatorSpec<O> spec, boolean standsIn) {
        super(standsIn ? TwoInputBraidOperator.class : BraidOperator.class);
        this.spec = spec;
        this.standsIn = standsIn;
    }

    public StateSignature signature() {
        return spec.signature();
    }

    @Override
    protected MultipleInputStreamOperator<O> create(StreamOperatorParameters<O> parameters) {
        return standsIn ? new TwoInputBraidOperator<>(parameters, spec) : new BraidOperator<>(parameters, spec);
    }
}
