package dev.braid.connect.debezium.spi;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Backfill.Kept;
import dev.braid.connect.debezium.internal.Gaps;
import dev.braid.connect.debezium.internal.KeyChangeMatcher;
import dev.braid.connect.debezium.internal.Relay;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.table.Change;
import dev.braid.table.InOrder;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Fills a row's gaps from the large values that its key last had. Only those values are kept, so a table of short
 * columns costs one read for each change and no state.
 *
 * <p>A row whose primary key changes needs values that another subtask holds, and may change key again before they
 * arrive. Such rows go to the {@link KeyChangeMatcher} until they are whole again.
 */
public final class UnchangedColumnFiller
        extends KeyedBroadcastProcessFunction<String, ChangeEvent, ChangeEvent, ChangeEvent> {
    private static final long serialVersionUID = 1L;
    private static final OutputTag<Relay.Parcel> MOVING =
            new OutputTag<>("moving", TypeInformation.of(Relay.Parcel.class));
    private static final ValueStateDescriptor<Kept> KEPT =
            new ValueStateDescriptor<>("braid.debezium.large.v1", TypeInformation.of(Kept.class));
    private static final MapStateDescriptor<String, Long> TRUNCATES =
            new MapStateDescriptor<>("braid.debezium.truncate.v1", Types.STRING, Types.LONG);
    private static final JsonRecord NOTHING = JsonRecord.of(Map.of());

    private final TableSpec spec;
    private transient ValueState<Kept> state;

    private UnchangedColumnFiller(TableSpec spec) {
        this.spec = spec;
    }

    /**
     * The events with their gaps filled. A relayed change can be overtaken by a later one of its key.
     *
     * @param patience how long in event time half of a key change waits for the other
     */
    public static DataStream<ChangeEvent> apply(
            DataStream<ChangeEvent> events, TableSpec spec, long patience, String uid) {
        if (spec.large() != null && spec.large().isEmpty()) {
            return events;
        }
        DataStream<ChangeEvent> truncates =
                InOrder.flatMap(events, uid + "-truncates", ChangeEvent.TYPE, (event, out) -> {
                    if (event.truncates()) {
                        out.collect(event);
                    }
                });
        SingleOutputStreamOperator<ChangeEvent> filled = OrderedShuffles.keyBy(
                        events, event -> event.truncates() ? "" : event.keyText(), Types.STRING)
                .connect(truncates.broadcast(TRUNCATES))
                .process(new UnchangedColumnFiller(spec), ChangeEvent.TYPE)
                .uid(uid + "-large")
                .name(uid + "-large");
        DataStream<ChangeEvent> relayed = filled.getSideOutput(MOVING)
                .keyBy(parcel -> 0, Types.INT)
                .process(new KeyChangeMatcher(spec, patience), ChangeEvent.TYPE)
                .setParallelism(1)
                .uid(uid + "-relay")
                .name(uid + "-relay");
        return filled.union(relayed);
    }

    @Override
    public void open(OpenContext context) {
        state = getRuntimeContext().getState(KEPT);
    }

    @Override
    public void processElement(ChangeEvent event, ReadOnlyContext context, Collector<ChangeEvent> out)
            throws IOException {
        if (event.truncates()) {
            out.collect(event);
            return;
        }
        Kept kept = state.value();
        if (kept != null && isRepeat(event, kept)) {
            return;
        }
        JsonRecord values = kept == null ? NOTHING : kept.values();
        boolean relayed = event.keyChange() || values == null;
        JsonRecord row = event.row();
        ChangeEvent result = row != null && event.incomplete() && !event.keyChange() && values != null
                ? event.withRow(Gaps.fill(row, values))
                : event;
        JsonRecord newRow = result.row();
        JsonRecord newValues = relayed && event.incomplete()
                ? null
                : newRow == null ? NOTHING : Gaps.worthKeeping(newRow, spec.large());
        boolean moved = relayed || (kept != null && kept.moved());
        if (moved || !NOTHING.equals(newValues)) {
            long version = kept == null || event.version() != Change.NO_VERSION ? event.version() : kept.version();
            state.update(new Kept(version, event.snapshot(), newValues, moved));
        } else if (kept != null) {
            state.clear();
        }
        if (relayed) {
            context.output(MOVING, new Relay.Parcel(event, values));
        } else {
            out.collect(result);
        }
    }

    /** A key's changes come in log order, so only redelivery goes back. A snapshot may be ahead of what follows it. */
    private static boolean isRepeat(ChangeEvent event, Kept kept) {
        return event.version() != Change.NO_VERSION
                && !kept.snapshot()
                && (event.version() < kept.version() || (event.version() == kept.version() && event.keyChange()));
    }

    /** A truncate may overtake changes that still need their values, so it frees those of the truncate before it. */
    @Override
    public void processBroadcastElement(ChangeEvent truncate, Context context, Collector<ChangeEvent> out)
            throws Exception {
        BroadcastState<String, Long> last = context.getBroadcastState(TRUNCATES);
        Long floor = last.get("");
        if (floor != null && truncate.version() <= floor) {
            return;
        }
        last.put("", truncate.version());
        if (floor != null) {
            context.applyToKeyedState(KEPT, (key, entry) -> {
                Kept kept = entry.value();
                if (kept.values() != null && kept.version() != Change.NO_VERSION && kept.version() <= floor) {
                    entry.clear();
                }
            });
        }
    }
}
