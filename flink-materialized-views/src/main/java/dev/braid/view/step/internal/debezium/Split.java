package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.types.InferredTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/**
 * Parts the source's items, and gives them watermarks that follow the clock. Those ticks only mark places in the
 * stream: once a {@link TransactionBuffer} has the tick of a report, it has every row that was read before that report.
 */
final class Split extends ChainedOperator<Item> implements OneInputStreamOperator<Item, Item> {
    static final OutputTag<Item.Progress> PROGRESS = new OutputTag<>("progress", InferredTypes.of(Item.Progress.class));

    private static final long serialVersionUID = 1L;
    private static final long TICK_MILLIS = 200;

    private final Map<String, OutputTag<ChangeEvent>> outputs = new HashMap<>();
    private transient long tick;

    Split(List<String> topics) {
        topics.forEach(topic -> outputs.put(topic, rows(topic)));
    }

    static OutputTag<ChangeEvent> rows(String topic) {
        return new OutputTag<>("rows of " + topic, ChangeEvent.TYPE);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    public void open() throws Exception {
        super.open();
        getProcessingTimeService().scheduleWithFixedDelay(now -> tick(), TICK_MILLIS, TICK_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<Item> record) {
        Item.Row row = record.getValue().row();
        Item.Marker marker = record.getValue().marker();
        Item.Progress news = record.getValue().progress();
        if (row != null) {
            output.collect(outputs.get(row.topic()), new StreamRecord<>(row.event()));
        } else if (marker != null) {
            output.collect(new StreamRecord<>(record.getValue()));
        } else if (news != null) {
            Item.Progress stamped = new Item.Progress(
                    news.kind(), news.topic(), news.partition(), news.value(), news.position(), next());
            if (news.isForSnapshotWatch()) {
                output.collect(PROGRESS, new StreamRecord<>(stamped));
            } else {
                output.collect(new StreamRecord<>(new Item(null, null, stamped)));
            }
            if (news.kind() == Item.Progress.Kind.READ) {
                tick();
            }
        }
    }

    @Override
    public void processWatermark(Watermark watermark) {
        if (watermark.getTimestamp() == Times.END) {
            tick = Times.END;
            output.emitWatermark(watermark);
        }
    }

    /** A subtask without partitions goes on ticking. */
    @Override
    public void processWatermarkStatus(WatermarkStatus status) {}

    private long next() {
        return Math.max(Times.plus(tick, 1), getProcessingTimeService().getCurrentProcessingTime());
    }

    private void tick() {
        if (tick != Times.END) {
            tick = next();
            output.emitWatermark(new Watermark(tick));
        }
    }
}
