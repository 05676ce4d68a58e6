package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.GapCount;
import dev.braid.connect.debezium.spi.UnchangedColumnFiller;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.table.Change;
import dev.braid.table.InOrder;
import dev.braid.view.step.StepClock;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Wires a source's items into each table's changes, with steps as timestamps and watermarks that close them. */
public final class Stepper {
    private final SingleOutputStreamOperator<Void> gated;
    private final String uid;

    /** {@code ends} is null for a dump. */
    public Stepper(
            DataStream<Item> items,
            List<SteppedTable<?, ?>> sources,
            SnapshotWatch.@Nullable Ends ends,
            StepClock clock,
            String uid) {
        this.uid = uid;
        List<String> topics = sources.stream().map(SteppedTable::topic).toList();
        SingleOutputStreamOperator<Item.Marker> split =
                named(items.transform("split", TypeInformation.of(Item.Marker.class), new Split(topics)), "-split");
        split.getTransformation()
                .setParallelism(
                        items.getParallelism(), items.getTransformation().isParallelismConfigured());

        DataStream<Ticket> sequenced = named(
                        OrderedShuffles.keyBy(split, marker -> 0, Types.INT).process(new Sequencer(), Ticket.TYPE),
                        "-sequencer")
                .setParallelism(1);
        SingleOutputStreamOperator<Ticket> tickets = named(
                        clock.stampMarkers(sequenced)
                                .connect(split.getSideOutput(Split.PROGRESS))
                                .transform("snapshot", Ticket.TYPE, new SnapshotWatch(uid, topics, ends)),
                        "-snapshot")
                .setParallelism(1);

        DataStream<Item.Row> rows = sources.stream()
                .map(source -> wholeRows(split, source))
                .reduce(DataStream::union)
                .orElseThrow();
        // A ticket goes to its transaction's subtask and the snapshot's to all, so the transaction buffer sets their
        // key itself.
        DataStream<Ticket> told = tickets.keyBy(Ticket::transaction, Types.STRING)
                .union(tickets.getSideOutput(SnapshotWatch.READ).broadcast());
        gated = named(
                rows.keyBy(TransactionBuffer::keyOf, Types.STRING)
                        .connect(told)
                        .transform("gate", Types.VOID, new TransactionBuffer(uid, topics)),
                "-gate");
        @SuppressWarnings("unchecked") // What ConnectedStreams.transform makes.
        var gate = (TwoInputTransformation<Item.Row, Ticket, Void>) gated.getTransformation();
        gate.setStateKeySelectors(TransactionBuffer::keyOf, null);
        gate.setStateKeyType(Types.STRING);
    }

    /** Versions follow commit order. Nothing is repeated. */
    public <K, V> DataStream<Change<K, V>> changes(SteppedTable<K, V> source) {
        String id = uid + "-" + source.topic();
        return InOrder.flatMap(
                gated.getSideOutput(Split.rows(source.topic())),
                id + "-changes",
                source.binding().changeType(),
                new Bind<>(source));
    }

    /** A marker counts both halves of a key change, so neither gives up on the other. */
    private DataStream<Item.Row> wholeRows(SingleOutputStreamOperator<?> split, SteppedTable<?, ?> source) {
        String topic = source.topic();
        String id = uid + "-" + topic;
        DataStream<ChangeEvent> whole =
                UnchangedColumnFiller.apply(split.getSideOutput(Split.rows(topic)), source.spec(), Times.END, id);
        return InOrder.flatMap(
                whole, id + "-rows", Item.Row.TYPE, (event, out) -> out.collect(new Item.Row(topic, event)));
    }

    private <T> SingleOutputStreamOperator<T> named(SingleOutputStreamOperator<T> operator, String suffix) {
        return operator.uid(uid + suffix).name(uid + suffix);
    }

    private static final class Bind<K, V> extends RichFlatMapFunction<ChangeEvent, Change<K, V>> {
        private static final long serialVersionUID = 1L;

        private final SteppedTable<K, V> source;
        private transient GapCount gaps;

        Bind(SteppedTable<K, V> source) {
            this.source = source;
        }

        @Override
        public void open(OpenContext context) {
            gaps = new GapCount(getRuntimeContext(), source.topic());
        }

        @Override
        public void flatMap(ChangeEvent event, Collector<Change<K, V>> out) {
            out.collect(gaps.bind(event, source.binding()));
        }
    }
}
