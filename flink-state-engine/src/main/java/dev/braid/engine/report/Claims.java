package dev.braid.engine.report;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.ProcessOperator;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.util.OutputTag;

/**
 * Which of an operator's side outputs the job reads. Flink discards what is sent to any other, so a row may be set
 * aside only to a claimed one. The answer comes from the running job's graph: asking for a stream claims nothing.
 */
public final class Claims {
    private final StreamConfig operator;
    private final ClassLoader userCode;

    public Claims(StreamConfig operator, ClassLoader userCode) {
        this.operator = operator;
        this.userCode = userCode;
    }

    /** Deserializes part of the operator's configuration, so ask once and not for each row. */
    public boolean isClaimed(OutputTag<?> output) {
        return operator.getTypeSerializerSideOut(output, userCode) != null;
    }

    /** As {@code DataStream.process}, for a function that must know which of its side outputs are read. */
    public static <I, O, F extends ProcessFunction<I, O> & Listener> SingleOutputStreamOperator<O> process(
            DataStream<I> rows, F function, TypeInformation<O> type) {
        return rows.transform("Process", type, new TellingOperator<>(function, function));
    }

    /** As {@code DataStream.map}, but the step joins the job, and so claims the rows, only if something reads it. */
    public static <I, O> DataStream<O> mapIfRead(
            DataStream<I> setAside, String uid, MapFunction<I, O> mapper, TypeInformation<O> type) {
        var env = setAside.getExecutionEnvironment();
        var step = new OneInputTransformation<>(
                setAside.getTransformation(),
                uid,
                new StreamMap<>(env.clean(mapper)),
                type,
                env.getParallelism(),
                false);
        step.setUid(uid);
        // Flink refuses to restore a chain that had finished and has gained a step, as a file's would.
        step.setChainingStrategy(ChainingStrategy.HEAD);
        return new DataStream<>(env, step);
    }

    /** A function that is told of its operator's claims before it is opened. */
    public interface Listener {
        void claimed(Claims claims);
    }

    @SuppressWarnings("serial") // The listener is the function, which is serializable.
    private static final class TellingOperator<I, O> extends ProcessOperator<I, O> {
        private static final long serialVersionUID = 1L;

        private final Listener listener;

        TellingOperator(ProcessFunction<I, O> function, Listener listener) {
            super(function);
            this.listener = listener;
        }

        @Override
        public void open() throws Exception {
            listener.claimed(new Claims(getOperatorConfig(), getUserCodeClassloader()));
            super.open();
        }
    }
}
