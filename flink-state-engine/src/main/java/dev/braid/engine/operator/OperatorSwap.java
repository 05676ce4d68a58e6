package dev.braid.engine.operator;

import dev.braid.common.Wording;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.keys.KeyTypeInfo;
import dev.braid.engine.state.StateSignature;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * Puts an {@link OperatorLogic} in the place of an operator that Flink has planned. The step itself stays, so those
 * that read it need no change, and it keeps its id in savepoints, its parallelism and its slot sharing group.
 */
public final class OperatorSwap<T, O> {
    private final Transformation<O> step;
    private final StreamOperatorFactory<O> planned;
    private final List<KeySelector<T, ?>> plannedKeys;
    private final Field factory;
    private final List<Field> inputs = new ArrayList<>();

    /** One input, and how its rows are keyed. */
    public record Port<T, S extends KeySelector<T, Key> & KeySource>(String label, S keys) {}

    private OperatorSwap(
            Transformation<O> step,
            StreamOperatorFactory<O> planned,
            List<KeySelector<T, ?>> plannedKeys,
            String... inputFields)
            throws NoSuchFieldException {
        this.step = step;
        this.planned = planned;
        this.plannedKeys = plannedKeys;
        this.factory = field("operatorFactory");
        for (String name : inputFields) {
            inputs.add(field(name));
        }
    }

    /**
     * Changes nothing yet. Returns null unless the step has one input or two.
     *
     * @throws NoSuchFieldException if this version of Flink would not let the step be changed
     */
    @SuppressWarnings("unchecked") // The caller answers for the type of the inputs.
    public static <T, O> @Nullable OperatorSwap<T, O> of(Transformation<O> step) throws NoSuchFieldException {
        if (step.getClass() == OneInputTransformation.class) {
            var one = (OneInputTransformation<T, O>) step;
            return new OperatorSwap<>(
                    step, one.getOperatorFactory(), Collections.singletonList(one.getStateKeySelector()), "input");
        } else if (step.getClass() == TwoInputTransformation.class) {
            var two = (TwoInputTransformation<T, T, O>) step;
            List<KeySelector<T, ?>> keys = Arrays.asList(two.getStateKeySelector1(), two.getStateKeySelector2());
            return new OperatorSwap<>(step, two.getOperatorFactory(), keys, "input1", "input2");
        }
        return null;
    }

    public StreamOperatorFactory<O> planned() {
        return planned;
    }

    /** One for each input. They are null if the step is not keyed. */
    public List<KeySelector<T, ?>> plannedKeys() {
        return plannedKeys;
    }

    /** Whether each input comes by a shuffle that Braid's can replace, since its keys fall into other key groups. */
    public boolean canShuffle() {
        return step.getInputs().stream()
                .allMatch(input -> input instanceof PartitionTransformation<?> shuffle
                        && (shuffle.getPartitioner() instanceof KeyGroupStreamPartitioner<?, ?>
                                || (shuffle.getPartitioner() instanceof GlobalPartitioner<?>
                                        && step.getParallelism() == 1)));
    }

    /** Claims managed memory, as {@link OperatorBuilder#withIndexes} does. */
    public void claimIndexes() {
        step.declareManagedMemoryUseCaseAtOperatorScope(
                ManagedMemoryUseCase.OPERATOR, OperatorBuilder.MANAGED_MEMORY_WEIGHT);
    }

    @SuppressWarnings("unchecked") // The step's inputs have the type of the ports.
    public void apply(
            StateSignature signature,
            TypeInformation<?> keyType,
            List<? extends Port<T, ?>> ports,
            OperatorLogic.Factory<O> logic) {
        InputKeys audited = new InputKeys(keyType);
        List<OperatorSpec.InputSpec<?>> specs = new ArrayList<>();
        for (Port<T, ?> port : ports) {
            var input = (Transformation<T>) step.getInputs().get(specs.size());
            set(inputs.get(specs.size()), reshuffled(input, port.keys()));
            audited.add(port.label(), port.keys());
            specs.add(new OperatorSpec.InputSpec<>(port.label(), port.keys(), 0, Upstream.mayEndEarly(input), false));
        }
        String uid = step.getUid() == null ? step.getName() : step.getUid();
        var spec = new OperatorSpec<>(uid, signature, specs, Wording.JAVA, audited.checkedOnRestore(logic));
        set(factory, BraidOperatorFactory.standingIn(spec));
        if (step instanceof TwoInputTransformation<?, ?, O>) {
            var two = (TwoInputTransformation<T, T, O>) step;
            two.setStateKeySelectors(ports.get(0).keys(), ports.get(1).keys());
            two.setStateKeyType(new KeyTypeInfo(keyType));
        } else {
            var one = (OneInputTransformation<T, O>) step;
            one.setStateKeySelector(ports.get(0).keys());
            one.setStateKeyType(new KeyTypeInfo(keyType));
        }
    }

    private void set(Field field, Object value) {
        try {
            field.set(step, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("A field that was opened cannot be set", e);
        }
    }

    /** The planned shuffle is left as it is, because other operators may read it too. */
    @SuppressWarnings("unchecked") // A shuffle's input has its type.
    private Transformation<T> reshuffled(Transformation<T> input, KeySelector<T, Key> keys) {
        var flinks = (PartitionTransformation<T>) input;
        if (flinks.getPartitioner() instanceof GlobalPartitioner<T>) {
            return flinks;
        }
        var partitioner =
                new KeyGroupStreamPartitioner<>(keys, KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM);
        if (!flinks.getPartitioner().isSupportsUnalignedCheckpoint()) {
            partitioner.disableUnalignedCheckpoints();
        }
        var shuffle = new PartitionTransformation<>(
                (Transformation<T>) flinks.getInputs().get(0), partitioner, flinks.getExchangeMode());
        shuffle.setOutputType(flinks.getOutputType());
        return shuffle;
    }

    private Field field(String name) throws NoSuchFieldException {
        Field field = step.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
