package dev.braid.engine.operator;

import dev.braid.engine.state.StateSignature;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.OperatorAttributesBuilder;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Public so that Braid's operators can be found in a job's graph. */
public final class BraidOperatorFactory<O> extends MultipleInputFactory<O> {
    private static final long serialVersionUID = 1L;

    private final OperatorSpec<O> spec;

    BraidOperatorFactory(OperatorSpec<O> spec) {
        this(BraidOperator.class, spec);
    }

    @SuppressWarnings("rawtypes") // Flink's signature.
    private BraidOperatorFactory(Class<? extends BraidOperator> form, OperatorSpec<O> spec) {
        super(form);
        this.spec = spec;
    }

    /** For the place of one of Flink's operators, whose task calls it as one of one input or of two. */
    static <O> BraidOperatorFactory<O> standingIn(OperatorSpec<O> spec) {
        return new BraidOperatorFactory<>(
                spec.ports().size() == 1 ? OneInputBraidOperator.class : TwoInputBraidOperator.class, spec);
    }

    public StateSignature signature() {
        return spec.signature();
    }

    /** In BATCH mode Flink would add a sorter, and fail over its claim on memory before the operator could say why. */
    @Override
    public OperatorAttributes getOperatorAttributes() {
        return new OperatorAttributesBuilder().setInternalSorterSupported(true).build();
    }

    @Override
    protected MultipleInputStreamOperator<O> create(StreamOperatorParameters<O> parameters) {
        Class<?> form = getStreamOperatorClass(getClass().getClassLoader());
        if (form == OneInputBraidOperator.class) {
            return new OneInputBraidOperator<>(parameters, spec);
        }
        return form == TwoInputBraidOperator.class
                ? new TwoInputBraidOperator<>(parameters, spec)
                : new BraidOperator<>(parameters, spec);
    }
}
