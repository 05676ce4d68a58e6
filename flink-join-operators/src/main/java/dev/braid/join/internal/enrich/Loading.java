package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.operator.Upstream;
import dev.braid.table.spi.ChangeFeedTable;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.util.FlinkRuntimeException;

/** Each way in which a table says that it has loaded is a watermark, because only that crosses every shuffle. */
public final class Loading {
    /** The least value that is a watermark. */
    public static final long ANY_WATERMARK = Times.START + 1;

    private Loading() {}

    /** The watermark at which a table has loaded, unless the user names another. */
    public static long byDefault(ChangeFeedTable<?, ?> table) {
        return Upstream.isBounded(table.keyedChanges()) ? Times.END : ANY_WATERMARK;
    }

    public static <T> WatermarkStrategy<T> signalledBy(FilterFunction<T> condition) {
        return context -> new Signal<>(condition);
    }

    private static final class Signal<T> implements WatermarkGenerator<T> {
        private final FilterFunction<T> condition;
        private boolean seen;

        Signal(FilterFunction<T> condition) {
            this.condition = condition;
        }

        @Override
        public void onEvent(T row, long time, WatermarkOutput output) {
            try {
                seen = seen || condition.filter(row);
            } catch (Exception e) {
                throw new FlinkRuntimeException("The condition of loadedWhen failed", e);
            }
            onPeriodicEmit(output);
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {
            if (seen) {
                output.emitWatermark(new Watermark(Times.LOADED));
            }
        }
    }
}
