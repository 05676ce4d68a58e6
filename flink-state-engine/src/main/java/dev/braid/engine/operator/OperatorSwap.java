package dev.braid.engine.operator;

import dev.braid.common.Wording;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.keys.KeyTypeInfo;
import dev.braid.engine.state.StateSignature;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;

/**
 * Puts an {@link OperatorLogic} in the place of an operator that Flink has planned. The step itself stays, so those
 * that read it need no change, and it keeps its id in savepoints, its parallelism and its slot sharing group.
 */
public final class OperatorSwap<T, O> {
    private final TwoInputTransformation<T, T, O> step;
    private final Field factory;
    private final List<Field> inputs;

    /** One input, and how its rows are keyed. */
    public record Port<T, S extends KeySelector<T, Key> & KeySource>(String label, S keys) {}

    /** Changes nothing yet, and throws if this version of Flink would not let the step be changed. */
    public OperatorSwap(TwoInputTransformation<T, T, O> step) throws NoSuchFieldException {
        this.step = step;
        this.factory = field("operatorFactory");
        this.inputs = List.of(field("input1"), field("input2"));
    }

    /** Whether each input comes by a shuffle that Braid's can replace, since its keys fall into other key groups. */
    public boolean canShuffle() {
        return step.getInputs().stream()
                .allMatch(input -> input instanceof PartitionTransformation<?> shuffle
                        && (shuffle.getPartitioner() instanceof KeyGroupStreamPartitioner<?, ?>
                                || (shuffle.getPartitioner() instanceof GlobalPartitioner<?>
                                        && step.getMaxParallelism() == 1)));
    }

    /** Claims managed memory, as {@link OperatorBuilder#withIndexes} does. */
    public void claimIndexes() {
        step.declareManagedMemoryUseCaseAtOperatorScope(
                ManagedMemoryUseCase.OPERATOR, OperatorBuilder.MANAGED_MEMORY_WEIGHT);
    }

    public void apply(StateSignature signature, Port<T, ?> first, Port<T, ?> second, OperatorLogic.Factory<O> logic) {
        TypeInformation<?> keyType = step.getStateKeyType();
        InputKeys audited = new InputKeys(keyType);
        audited.add(first.label(), first.keys());
        audited.add(second.label(), second.keys());
        var spec = new OperatorSpec<>(
                step.getUid() == null ? step.getName() : step.getUid(),
                signature,
                List.of(specOf(first, step.getInput1()), specOf(second, step.getInput2())),
                Wording.JAVA,
                audited.checkedOnRestore(logic));
        try {
            inputs.get(0).set(step, reshuffled(step.getInput1(), first.keys()));
            inputs.get(1).set(step, reshuffled(step.getInput2(), second.keys()));
            factory.set(step, new BraidOperatorFactory<>(spec, true));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("A field that was opened cannot be set", e);
        }
        step.setStateKeySelectors(first.keys(), second.keys());
        step.setStateKeyType(new KeyTypeInfo(keyType));
    }

    private OperatorSpec.InputSpec<T> specOf(Port<T, ?> port, Transformation<T> input) {
        return new OperatorSpec.InputSpec<>(port.label(), port.keys(), 0, Upstream.mayEndEarly(input), false);
    }

    /** The planned shuffle is left as it is, because other operators may read it too. */
    @SuppressWarnings("unchecked") // A shuffle's input has its type.
    private Transformation<T> reshuffled(Transformation<T> input, KeySelector<T, Key> keys) {
        var planned = (PartitionTransformation<T>) input;
        if (planned.getPartitioner() instanceof GlobalPartitioner<T>) {
            return planned;
        }
        var partitioner =
                new KeyGroupStreamPartitioner<>(keys, KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM);
        if (!planned.getPartitioner().isSupportsUnalignedCheckpoint()) {
            partitioner.disableUnalignedCheckpoints();
        }
        var shuffle = new PartitionTransformation<>(
                (Transformation<T>) planned.getInputs().get(0), partitioner, planned.getExchangeMode());
        shuffle.setOutputType(planned.getOutputType());
        return shuffle;
    }

    private static Field field(String name) throws NoSuchFieldException {
        Field field = TwoInputTransformation.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
