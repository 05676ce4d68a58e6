package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.join.internal.OperatorOutput;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;

/** Runs any {@code KeyedCoProcessFunction} as Flink's operator would: it gets every row, and Flink's watermark. */
public final class PlainFunctionLogic<K, L, R, O> implements OperatorLogic {
    private final OperatorContext<O> context;
    private final HostedFunction<K, L, R, O> hosted;
    private long watermark = Times.START;

    public PlainFunctionLogic(
            OperatorContext<O> context, KeyedCoProcessFunction<K, L, R, O> function, TypeInformation<K> keyType)
            throws Exception {
        this.context = context;
        context.time().resumeAfterEnd();
        hosted = new HostedFunction<>(context, function, keyType, new OperatorOutput<>(context));
        hosted.open();
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<L> ofLeft = (key, row, time) -> hosted.processLeft(row, call(key, time));
        RowReceiver<R> ofRight = (key, row, time) -> hosted.processRight(row, call(key, time));
        return input == 0 ? ofLeft : ofRight;
    }

    private Call call(Key key, long time) {
        return new Call(key, context.storage().groups().of(key), time, context.rowIsStamped());
    }

    @Override
    public void timeMoved() throws Exception {
        long combined = context.time().combinedWatermark();
        if (combined > watermark) {
            watermark = combined;
            hosted.advanceTo(watermark);
        }
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return hosted.cleanUp(budget);
    }

    @Override
    public long watermark() {
        return watermark;
    }
}
