package dev.braid.table.internal;

import dev.braid.engine.keys.KeyTypeInfo;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.engine.operator.Upstream;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.TemporalReader;
import dev.braid.ttl.Retention;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Provides for a source table that goes idle behind a temporal join. The join then goes by its facts' time, so the
 * operators in between must too: this puts a {@link FactTimeOperator} before the first of them. A table that ends needs
 * none, and facts that are made from that operator's own results cannot be led back to it.
 */
public final class IdleSource<V> implements Consumer<TemporalReader> {
    /** Nothing is ever sent to it, so it carries a stream's watermarks and none of its rows. */
    private static final OutputTag<Boolean> WATERMARKS = new OutputTag<>("braid-watermarks", Types.BOOLEAN);

    private final String uid;
    private final ChangeFeed<V> source;
    private final TypeInformation<?> keyType;
    private final boolean broadcast;
    private final AbstractMultipleInputTransformation<?> reader;
    private final int input;
    private final FactTimeOperator.Factory<KeyedChange<V>> factory;
    private @Nullable MultipleInputTransformation<KeyedChange<V>> follower;

    /** The source is the given input of the operator whose output is {@code reader}. */
    public IdleSource(
            String uid,
            ChangeFeed<V> source,
            TypeInformation<?> keyType,
            boolean broadcast,
            DataStream<?> reader,
            int input) {
        this.uid = uid;
        this.source = source;
        this.keyType = keyType;
        this.broadcast = broadcast;
        this.reader = (AbstractMultipleInputTransformation<?>) reader.getTransformation();
        this.input = input;
        Retention retention = Objects.requireNonNull(source.sourceRules()).retention();
        factory = new FactTimeOperator.Factory<>(retention.clock() != Retention.Clock.EVENT_TIME);
    }

    @Override
    public void accept(TemporalReader join) {
        Transformation<?> facts = join.facts().getTransformation();
        if (Upstream.isBounded(source.stream()) || comesFromReader(facts)) {
            return;
        }
        if (follower == null) {
            follower = insertFollower();
        }
        factory.follow(join.factLag());
        var watermarks = new DataStream<>(env(), new SideOutputTransformation<>(facts, WATERMARKS));
        follower.addInput(watermarks.broadcast().getTransformation());
    }

    /** The shuffle before it merges the source's subtasks, so that it sees the table idle only when all of them are. */
    private MultipleInputTransformation<KeyedChange<V>> insertFollower() {
        var inserted =
                new MultipleInputTransformation<>(uid, factory, source.stream().getType(), env().getParallelism());
        inserted.setParallelism(env().getParallelism(), false);
        inserted.setUid(uid);
        inserted.addInput(byKey(source.stream()).getTransformation());
        DataStream<KeyedChange<V>> changes = new DataStream<>(env(), inserted);
        reader.getInputs().set(input, (broadcast ? changes.broadcast() : byKey(changes)).getTransformation());
        return inserted;
    }

    private DataStream<KeyedChange<V>> byKey(DataStream<KeyedChange<V>> changes) {
        return OrderedShuffles.keyBy(changes, KeyedChange::key, new KeyTypeInfo(keyType));
    }

    private boolean comesFromReader(Transformation<?> facts) {
        return Upstream.stepsOf(List.of(facts)).stream().anyMatch(step -> step.getId() == reader.getId());
    }

    private StreamExecutionEnvironment env() {
        return source.stream().getExecutionEnvironment();
    }
}
