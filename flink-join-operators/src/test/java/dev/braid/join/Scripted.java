package dev.braid.join;

import java.io.Serializable;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/** Functions of words for tests, written as lambdas. */
final class Scripted {
    private Scripted() {}

    /** Handles a row of the left input, of the right one, or a timer, which comes as the row "timer TIME". */
    interface Step extends Serializable {
        void run(
                String row,
                KeyedCoProcessFunction<String, String, String, String>.Context context,
                Collector<String> out)
                throws Exception;
    }

    /** Opens a plain function. */
    interface Plain extends Serializable {
        Step open(RuntimeContext runtime) throws Exception;
    }

    /** Opens a join function. */
    interface Join extends Serializable {
        Step open(JoinRuntime<String, String, String> join) throws Exception;
    }

    static Words.Definition plain(Plain script) {
        return (left, right) -> builder(left, right).process(new PlainFunction(script));
    }

    static Words.Definition join(Join script) {
        return (left, right) -> builder(left, right).process(new JoinFunction(script));
    }

    static CoProcessJoin<String, String, String> builder(DataStream<String> left, DataStream<String> right) {
        return CoProcessJoin.of(left, right).on(Words::key, Words::key).uid(Words.UID);
    }

    static final class PlainFunction extends KeyedCoProcessFunction<String, String, String, String> {
        private static final long serialVersionUID = 1L;
        private final Plain script;
        private transient Step step;

        PlainFunction(Plain script) {
            this.script = script;
        }

        @Override
        public void open(OpenContext context) throws Exception {
            step = script.open(getRuntimeContext());
        }

        @Override
        public void processElement1(String row, Context context, Collector<String> out) throws Exception {
            step.run(row, context, out);
        }

        @Override
        public void processElement2(String row, Context context, Collector<String> out) throws Exception {
            step.run(row, context, out);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            step.run("timer " + time, context, out);
        }
    }

    static final class JoinFunction extends KeyedJoinFunction<String, String, String, String> {
        private static final long serialVersionUID = 1L;
        private final Join script;
        private transient Step step;

        JoinFunction(Join script) {
            this.script = script;
        }

        @Override
        protected void open(JoinRuntime<String, String, String> join) throws Exception {
            step = script.open(join);
        }

        @Override
        public void processElement1(String row, Context context, Collector<String> out) throws Exception {
            step.run(row, context, out);
        }

        @Override
        public void processElement2(String row, Context context, Collector<String> out) throws Exception {
            step.run(row, context, out);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            step.run("timer " + time, context, out);
        }
    }
}
