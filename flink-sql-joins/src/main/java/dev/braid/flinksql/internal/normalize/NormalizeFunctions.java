package dev.braid.flinksql.internal.normalize;

import java.util.Collections;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.context.ExecutionContext;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeMiniBatchDeduplicateKeepLastRowFunction;
import org.apache.flink.util.Collector;

/** Gives Flink's two functions for a {@code ChangelogNormalize} the form that the engine hosts. */
public final class NormalizeFunctions {
    private NormalizeFunctions() {}

    public static SqlNormalize of(ProcTimeDeduplicateKeepLastRowFunction function) {
        return new SqlNormalize(new OneByOne(function), 0);
    }

    public static SqlNormalize of(ProcTimeMiniBatchDeduplicateKeepLastRowFunction function, long batchSize) {
        return new SqlNormalize(new InBatches(function), batchSize);
    }

    abstract static class OfOneInput extends KeyedCoProcessFunction<RowData, RowData, RowData, RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        public final void processElement2(RowData row, Context context, Collector<RowData> out) {
            throw new IllegalStateException("A ChangelogNormalize has one input");
        }
    }

    private static final class OneByOne extends OfOneInput {
        private static final long serialVersionUID = 1L;

        private final ProcTimeDeduplicateKeepLastRowFunction function;

        OneByOne(ProcTimeDeduplicateKeepLastRowFunction function) {
            this.function = function;
        }

        @Override
        public void open(OpenContext context) throws Exception {
            function.setRuntimeContext(getRuntimeContext());
            function.open(context);
        }

        @Override
        public void processElement1(RowData row, Context context, Collector<RowData> out) throws Exception {
            function.processElement(row, new OneInputContext(function, context), out);
        }

        @Override
        public void close() throws Exception {
            function.close();
        }
    }

    /** Each change is a batch of its own here, under the key that the engine has made current. */
    private static final class InBatches extends OfOneInput implements ExecutionContext {
        private static final long serialVersionUID = 1L;

        private final ProcTimeMiniBatchDeduplicateKeepLastRowFunction function;

        InBatches(ProcTimeMiniBatchDeduplicateKeepLastRowFunction function) {
            this.function = function;
        }

        @Override
        public void open(OpenContext context) throws Exception {
            function.open(this);
        }

        @Override
        public void processElement1(RowData row, Context context, Collector<RowData> out) throws Exception {
            function.finishBundle(Collections.singletonMap(null, row), out);
        }

        @Override
        public void setCurrentKey(RowData key) {}

        @Override
        public RowData currentKey() {
            throw new IllegalStateException("A ChangelogNormalize does not ask for its key");
        }

        @Override
        public void close() throws Exception {
            function.close();
        }
    }
}
