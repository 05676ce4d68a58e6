package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import java.time.Instant;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Writes each result as a line of JSON, and counts them. */
final class ResultLines extends ProcessFunction<Tuple2<JsonRecord, JsonRecord>, String> {
    static final String MATCHED = "results.matched";
    static final String UNMATCHED = "results.unmatched";

    private static final long serialVersionUID = 1L;

    private final JoinType type;
    private transient LongCounter matched;
    private transient LongCounter unmatched;

    ResultLines(JoinType type) {
        this.type = type;
    }

    @Override
    public void open(OpenContext context) {
        matched = getRuntimeContext().getLongCounter(MATCHED);
        unmatched = getRuntimeContext().getLongCounter(UNMATCHED);
    }

    @Override
    public void processElement(Tuple2<JsonRecord, JsonRecord> sides, Context context, Collector<String> out) {
        JsonRecord left = sides.f0;
        JsonRecord right = sides.f1;
        LongCounter counter = type == JoinType.SEMI || (left != null && right != null) ? matched : unmatched;
        counter.add(1L);
        Instant time = Instant.ofEpochMilli(context.timestamp());
        out.collect("{\"time\":\"" + time + "\",\"left\":" + left + ",\"right\":" + right + "}");
    }
}
