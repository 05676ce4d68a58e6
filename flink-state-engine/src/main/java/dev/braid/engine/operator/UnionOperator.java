package dev.braid.engine.operator;

import dev.braid.common.Times;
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
 * A union whose time ends only when every branch has. A branch that has ended counts as idle until then, so the
 * watermark is the least of the running branches or, with none of those, the furthest that any has come.
 */
@SuppressWarnings("serial") // Its factory is what is serialized.
final class UnionOperator<T> extends AbstractStreamOperatorV2<T> implements MultipleInputStreamOperator<T> {
    private final List<Branch> branches = new ArrayList<>();
    private long sent = Times.START;
    private boolean idle;

    private UnionOperator(StreamOperatorParameters<T> parameters, int count) {
        super(parameters, count);
        for (int id = 1; id <= count; id++) {
            branches.add(new Branch(id));
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public List<Input> getInputs() {
        return List.copyOf(branches);
    }

    private void progress() {
        long least = Times.END;
        long furthest = Times.START;
        boolean allEnded = true;
        for (Branch branch : branches) {
            allEnded &= branch.ended;
            furthest = Math.max(furthest, branch.watermark);
            if (!branch.ended && !branch.quiet) {
                least = Math.min(least, branch.watermark);
            }
        }
        boolean rests = least == Times.END && !allEnded;
        if (idle && !rests) {
            output.emitWatermarkStatus(WatermarkStatus.ACTIVE);
        }
        long watermark = rests ? furthest : least;
        if (watermark > sent) {
            sent = watermark;
            output.emitWatermark(new Watermark(watermark));
        }
        if (rests && !idle) {
            output.emitWatermarkStatus(WatermarkStatus.IDLE);
        }
        idle = rests;
    }

    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class Branch extends AbstractInput<T, T> {
        /** Not counting the final one. */
        private long watermark = Times.START;

        private boolean ended;
        private boolean quiet;

        Branch(int id) {
            super(UnionOperator.this, id);
        }

        @Override
        public void processElement(StreamRecord<T> row) {
            output.collect(row);
        }

        @Override
        public void processWatermark(Watermark mark) {
            ended = mark.getTimestamp() == Times.END;
            if (!ended) {
                watermark = mark.getTimestamp();
            }
            progress();
        }

        @Override
        public void processWatermarkStatus(WatermarkStatus status) {
            quiet = status.isIdle();
            progress();
        }
    }

    static final class Factory<T> extends MultipleInputFactory<T> {
        private static final long serialVersionUID = 1L;

        private final int branches;

        Factory(int branches) {
            super(UnionOperator.class);
            this.branches = branches;
        }

        @Override
        protected MultipleInputStreamOperator<T> create(StreamOperatorParameters<T> parameters) {
            return new UnionOperator<>(parameters, branches);
        }
    }
}
