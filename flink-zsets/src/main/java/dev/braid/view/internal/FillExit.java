package dev.braid.view.internal;

import dev.braid.engine.operator.ChainedOperator;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Where a script's view leaves for one reader that knows nothing of {@linkplain FillStamps fills}. If it is new, its
 * first step is the fill step, with the whole view, and no earlier step closes.
 */
final class FillExit<T> extends ChainedOperator<Weighted<T>>
        implements OneInputStreamOperator<Weighted<T>, Weighted<T>> {
    private static final long serialVersionUID = 1L;
    private static final String START = "start";
    private static final String OLD = "old";

    private final String reader;
    private final ReaderWatch watch;

    /** Jobs that recorded no readers had no exits either, so after one of those only the builder can tell. */
    private final boolean surelyNew;

    private transient BroadcastState<String, Long> state;
    private transient FillStart start;

    /** Whether its reader is taken to have had the steps before its start, from a job that had no exits. */
    private transient boolean old;

    @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
    FillExit(String reader, boolean surelyNew, ReaderWatch watch) {
        this.reader = reader;
        this.surelyNew = surelyNew;
        this.watch = watch;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        boolean first = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
        watch.open(context.getOperatorStateStore(), first);
        state = context.getOperatorStateStore()
                .getBroadcastState(new MapStateDescriptor<>("braid.fill.exit.v1", Types.STRING, Types.LONG));
        start = state.contains(START) ? new FillStart(state.get(START)) : FillStart.UNKNOWN;
        old = state.contains(OLD);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.put(START, start.step());
        if (old) {
            state.put(OLD, 1L);
        }
    }

    @Override
    public void processElement(StreamRecord<Weighted<T>> change) {
        long time = change.getTimestamp();
        if (FillStamps.isOfFill(time)) {
            if (takes(time)) {
                output.collect(new StreamRecord<>(change.getValue(), FillStamps.step(time)));
            }
        } else if (time < start.step() && time >= ZStream.FIRST_STEP && !old) {
            output.collect(new StreamRecord<>(change.getValue(), start.step()));
        } else {
            output.collect(change);
        }
    }

    private boolean takes(long mark) {
        FillStamps.Kind kind = FillStamps.kind(mark);
        if (kind != FillStamps.Kind.FIRST && (start.isKnown() ? old : isOldUnder(mark))) {
            return kind == FillStamps.Kind.CHANGE;
        }
        return start.takes(mark, reader);
    }

    private boolean isOldUnder(long markOrNotice) {
        return FillStamps.isUnsure(markOrNotice) && !surelyNew;
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        long time = watermark.getTimestamp();
        long notice = FillStamps.isOfFill(time) ? time : 0;
        if (!start.isKnown()) {
            start = FillStart.at(notice);
            old = isOldUnder(notice);
        }
        if (notice == 0 && time >= start.step()) {
            super.processWatermark(watermark);
        }
    }
}
