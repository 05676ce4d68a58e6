package dev.braid.connect.debezium.internal;

import dev.braid.common.Times;
import dev.braid.connect.debezium.spi.Binding;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.GapCount;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.table.Change;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Binds whole events to the user's types, stamps them with their commit time, and counts the gaps that remain. */
public final class ToChanges<K, V> extends ChainedOperator<Change<K, V>>
        implements OneInputStreamOperator<ChangeEvent, Change<K, V>> {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final Binding<K, V> binding;

    @SuppressWarnings("NullAway.Init")
    private transient GapCount gaps;

    private ToChanges(String topic, Binding<K, V> binding) {
        this.topic = topic;
        this.binding = binding;
    }

    public static <K, V> DataStream<Change<K, V>> apply(
            DataStream<ChangeEvent> whole, TableSpec spec, Binding<K, V> binding, String uid) {
        DataStream<Change<K, V>> changes = whole.transform(
                        uid + "-changes", binding.changeType(), new ToChanges<>(spec.topic(), binding))
                .uid(uid + "-changes");
        // Another parallelism would deal a key's changes out in turn.
        changes.getTransformation()
                .setParallelism(
                        whole.getParallelism(), whole.getTransformation().isParallelismConfigured());
        return changes;
    }

    @Override
    public void open() throws Exception {
        super.open();
        gaps = new GapCount(getRuntimeContext(), topic);
    }

    @Override
    public void processElement(StreamRecord<ChangeEvent> record) {
        ChangeEvent event = record.getValue();
        Change<K, V> bound = gaps.bind(event, binding);
        Change<K, V> change = event.order() == ChangeEvent.AFTER_GAP ? bound.afterGap() : bound;
        output.collect(
                event.time() == Times.START ? new StreamRecord<>(change) : new StreamRecord<>(change, event.time()));
    }
}
