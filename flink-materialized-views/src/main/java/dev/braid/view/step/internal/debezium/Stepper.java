package dev.braid.view.step.internal.debezium;

import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.ChangeOrder;
import dev.braid.connect.debezium.spi.GapCount;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.table.Change;
import dev.braid.table.InOrder;
import dev.braid.view.step.StepClock;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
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

    /** Asks for the end offsets of the tables' topics, or of those and the transaction topic. */
    public record Broker(SnapshotWatch.Ends ofTables, SnapshotWatch.Ends ofAll) {}

    /** {@code broker} is null for a dump. */
    public Stepper(
            DataStream<Item> items,
            List<SteppedTable<?, ?>> sources,
            @Nullable Broker broker,
            EndOfInputCheck.Ending ending,
            StepClock clock,
            String uid) {
        this.uid = uid;
        List<String> topics = sources.stream().map(SteppedTable::topic).toList();
        SingleOutputStreamOperator<Item> split =
                named(items.transform("split", Item.TYPE, new Split(topics)), "-split");
        split.getTransformation()
                .setParallelism(
                        items.getParallelism(), items.getTransformation().isParallelismConfigured());

        List<SingleOutputStreamOperator<Item.Row>> tables = sources.stream()
                .map(source -> wholeRows(split, source, broker != null))
                .toList();
        DataStream<Item> news = split;
        for (SingleOutputStreamOperator<Item.Row> table : tables) {
            news = news.union(table.getSideOutput(LooseRows.STAMPS));
        }
        Sequencer sequencer = new Sequencer(uid, broker == null ? null : broker.ofAll());
        DataStream<Ticket> sequenced = named(
                        OrderedShuffles.keyBy(news, item -> 0, Types.INT)
                                .transform("sequencer", Ticket.TYPE, sequencer),
                        "-sequencer")
                .setParallelism(1);
        SingleOutputStreamOperator<Ticket> tickets = named(
                        clock.stampMarkers(sequenced)
                                .connect(split.getSideOutput(Split.PROGRESS))
                                .transform(
                                        "snapshot",
                                        Ticket.TYPE,
                                        new SnapshotWatch(uid, topics, broker == null ? null : broker.ofTables())),
                        "-snapshot")
                .setParallelism(1);

        DataStream<Item.Row> rows = tables.stream()
                .<DataStream<Item.Row>>map(table -> table)
                .reduce(DataStream::union)
                .orElseThrow();
        // A ticket goes to its transaction's subtask and any other to all, so the transaction buffer sets their
        // key itself.
        DataStream<Ticket> told = tickets.keyBy(Ticket::transaction, Types.STRING)
                .union(tickets.getSideOutput(SnapshotWatch.READ).broadcast());
        gated = named(
                OrderedShuffles.keyBy(rows, TransactionBuffer::keyOf, Types.STRING)
                        .connect(told)
                        .transform("gate", Types.VOID, new TransactionBuffer(uid, topics, ending)),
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

    private SingleOutputStreamOperator<Item.Row> wholeRows(
            SingleOutputStreamOperator<?> split, SteppedTable<?, ?> source, boolean live) {
        String topic = source.topic();
        DataStream<ChangeEvent> whole =
                ChangeOrder.forSteps(split.getSideOutput(Split.rows(topic)), source.spec(), uid + "-" + topic);
        DataStream<Item.Row> named = InOrder.flatMap(
                whole,
                uid + "-" + topic + "-rows",
                Item.Row.TYPE,
                (event, out) -> out.collect(new Item.Row(topic, event)));
        SingleOutputStreamOperator<Item.Row> rows =
                named(named.process(new LooseRows(live), Item.Row.TYPE), "-" + topic + "-loose");
        // Another parallelism would deal a key's rows out in turn.
        rows.getTransformation()
                .setParallelism(
                        whole.getParallelism(), whole.getTransformation().isParallelismConfigured());
        return rows;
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
