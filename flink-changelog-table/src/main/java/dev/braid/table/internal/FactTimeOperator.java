package dev.braid.table.internal;

import dev.braid.common.Times;
import dev.braid.engine.operator.CatchUp;
import dev.braid.engine.operator.MultipleInputFactory;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Passes on a table's changes with their own watermark or, while the table is idle, with the least watermark of its
 * other inputs, which are the facts of temporal joins and bring no rows. It has no state.
 */
@SuppressWarnings("serial") // Its factory is what is serialized.
final class FactTimeOperator<T> extends AbstractStreamOperatorV2<T> implements MultipleInputStreamOperator<T> {
    private final List<Side> sides = new ArrayList<>();
    private final boolean mayRest;
    private long sent = Times.START;
    private boolean idle;

    private FactTimeOperator(StreamOperatorParameters<T> parameters, List<Long> factLags, boolean mayRest) {
        super(parameters, 1 + factLags.size());
        this.mayRest = mayRest;
        sides.add(new Side(1, 0));
        factLags.forEach(lag -> sides.add(new Side(sides.size() + 1, lag)));
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public List<Input> getInputs() {
        return List.copyOf(sides);
    }

    private void progress() {
        Side table = sides.get(0);
        long least = Times.END;
        for (Side facts : sides.subList(1, sides.size())) {
            if (!facts.quiet && facts.watermark != Times.END) {
                least = Math.min(least, Times.minus(facts.watermark, facts.lag));
            }
        }
        boolean follows = table.quiet && least != Times.END;
        boolean rests = table.quiet && !follows && mayRest;
        if (rests != idle) {
            idle = rests;
            output.emitWatermarkStatus(rests ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
        }
        long watermark = follows ? least : table.watermark;
        if (watermark > sent) {
            sent = watermark;
            output.emitWatermark(new Watermark(watermark));
        }
    }

    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class Side extends AbstractInput<T, T> {
        private final long lag;
        private long watermark = Times.START;
        private boolean quiet;

        Side(int id, long lag) {
            super(FactTimeOperator.this, id);
            this.lag = lag;
        }

        @Override
        public void processElement(StreamRecord<T> change) {
            output.collect(change);
        }

        @Override
        public void processWatermark(Watermark mark) {
            watermark = mark.getTimestamp();
            quiet = false;
            progress();
        }

        @Override
        public void processWatermarkStatus(WatermarkStatus status) {
            quiet = status.isIdle();
            progress();
        }
    }

    static final class Factory<T> extends MultipleInputFactory<T> implements CatchUp.FollowsFirstInput {
        private static final long serialVersionUID = 1L;

        private final ArrayList<Long> factLags = new ArrayList<>();
        private final boolean mayRest;

        /**
         * @param mayRest whether to go idle when the facts are too. A table whose rows expire must not: facts that
         *     came again would be answered before the expiries that their time brings
         */
        Factory(boolean mayRest) {
            super(FactTimeOperator.class);
            this.mayRest = mayRest;
        }

        /** Provides for one more input of facts, whose watermark counts for this much less. */
        void follow(long lag) {
            factLags.add(lag);
        }

        @Override
        protected MultipleInputStreamOperator<T> create(StreamOperatorParameters<T> parameters) {
            return new FactTimeOperator<>(parameters, factLags, mayRest);
        }
    }
}
