package dev.braid.engine.operator;

import dev.braid.common.Wording;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyTypeInfo;
import dev.braid.engine.memory.BudgetSettings;
import dev.braid.engine.report.Stops;
import dev.braid.engine.state.StateSignature;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.jspecify.annotations.Nullable;

/** Adds an {@link OperatorLogic} to a job, as one keyed operator. */
public final class OperatorBuilder {
    /**
     * It counts only beside other claims. Flink SQL's windows make the same one, and beside a greater one they would
     * get too little memory to start.
     */
    static final int MANAGED_MEMORY_WEIGHT = 1;

    private final String uid;
    private final StateSignature signature;
    private final KeyTypeInfo keyType;
    private final InputKeys inputKeys;
    private final List<OperatorSpec.InputSpec<?>> ports = new ArrayList<>();
    private final List<DataStream<?>> streams = new ArrayList<>();
    private final List<SharedShuffle.LocalKeys<?>> localKeys = new ArrayList<>();
    private boolean indexed;

    public OperatorBuilder(String uid, StateSignature signature, TypeInformation<?> userKeyType) {
        this.uid = uid;
        this.signature = signature;
        this.keyType = new KeyTypeInfo(userKeyType);
        this.inputKeys = new InputKeys(userKeyType);
    }

    /** Returns the uid that a builder was given, or says why it needs one. */
    public static String requireUid(@Nullable String uid, String operator) {
        if (uid == null || uid.isBlank()) {
            throw new IllegalStateException("This " + operator + " has no uid. Call uid(\"a-stable-name\"): without"
                    + " one its state is lost as soon as the job's graph changes");
        }
        return uid;
    }

    /**
     * Barriers are aligned behind another of Braid's operators, whose watermark speaks for its subtask's key groups.
     * One that a checkpoint caught in flight would, after rescaling, be replayed ahead of the rows of other groups.
     * A {@link SharedShuffle} that is partitioned by these keys already is not shuffled again.
     */
    public <T> OperatorBuilder input(String label, DataStream<T> stream, KeySelector<T, Key> keys, long grace) {
        if (stream instanceof SharedShuffle<T> shared && shared.isPartitionedBy(keys, keyType)) {
            var local = new SharedShuffle.LocalKeys<>(uid, keys);
            localKeys.add(local);
            inputKeys.add(label, stream, keys);
            return addPort(label, stream.forward(), local, grace);
        }
        return Upstream.hasBraidOperator(stream)
                ? orderedInput(label, stream, keys, grace)
                : add(label, stream.keyBy(keys, keyType), keys, grace);
    }

    /** An input whose rows mean something only in their order, such as a table's changes. */
    public <T> OperatorBuilder orderedInput(String label, DataStream<T> stream, KeySelector<T, Key> keys, long grace) {
        return add(label, OrderedShuffles.keyBy(stream, keys, keyType), keys, grace);
    }

    /** An input that is already partitioned, perhaps to every subtask. Its rows come with a null key. */
    public <T> OperatorBuilder unkeyedInput(String label, DataStream<T> partitioned) {
        return unkeyedInput(label, partitioned, 0);
    }

    public <T> OperatorBuilder unkeyedInput(String label, DataStream<T> partitioned, long grace) {
        return add(label, partitioned, row -> Key.ofNull(0), grace);
    }

    /** Claims managed memory for indexes. Flink takes it from RocksDB's, so only an operator that has some should. */
    public OperatorBuilder withIndexes() {
        indexed = true;
        return this;
    }

    private <T> OperatorBuilder add(String label, DataStream<T> partitioned, KeySelector<T, Key> keys, long grace) {
        inputKeys.add(label, partitioned, keys);
        return addPort(label, partitioned, keys, grace);
    }

    private <T> OperatorBuilder addPort(String label, DataStream<T> partitioned, KeySelector<T, Key> keys, long grace) {
        ports.add(new OperatorSpec.InputSpec<>(
                label,
                keys,
                grace,
                Upstream.mayEndEarly(partitioned.getTransformation()),
                CatchUp.isAnnouncedBy(partitioned)));
        streams.add(partitioned);
        return this;
    }

    public <O> SingleOutputStreamOperator<O> build(TypeInformation<O> outputType, OperatorLogic.Factory<O> logic) {
        StreamExecutionEnvironment env = streams.get(0).getExecutionEnvironment();
        if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
            throw batchRefusal(uid);
        }
        BudgetSettings.check(env.getConfiguration());
        Stops.keepLastCheckpoint(env);
        OperatorLogic.Factory<O> checked = inputKeys.checkedOnRestore(logic);
        for (SharedShuffle.LocalKeys<?> local : localKeys) {
            checked = local.openedWith(checked);
        }
        var transformation = new KeyedMultipleInputTransformation<>(
                signature.operator() + " " + uid,
                new BraidOperatorFactory<>(
                        new OperatorSpec<>(uid, signature, List.copyOf(ports), Wording.of(env), checked)),
                outputType,
                env.getParallelism(),
                keyType);
        // Not chosen by the user, so a cluster may change it. Flink 2.0 has no constructor that says so.
        transformation.setParallelism(env.getParallelism(), false);
        if (indexed) {
            transformation.declareManagedMemoryUseCaseAtOperatorScope(
                    ManagedMemoryUseCase.OPERATOR, MANAGED_MEMORY_WEIGHT);
        }
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).getExecutionEnvironment() != env) {
                throw new IllegalArgumentException("The inputs of \"" + uid + "\" belong to different environments");
            }
            transformation.addInput(
                    streams.get(i).getTransformation(), ports.get(i).keys());
        }
        env.addOperator(transformation);
        return new MultipleConnectedStreams(env).transform(transformation).uid(uid);
    }

    static RuntimeException batchRefusal(String uid) {
        return new IllegalStateException("\"" + uid + "\" cannot run in BATCH mode, which keeps the state of one key"
                + " at a time. Set execution.runtime-mode to STREAMING; bounded inputs run there too");
    }
}
