package dev.braid.cli.join;

import dev.braid.cli.run.Result;
import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import java.time.Instant;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Writes each result as a line of JSON, and counts them. */
final class ResultLines extends ProcessFunction<Tuple2<JsonRecord, JsonRecord>, Result> {
    static final String MATCHED = "results.matched";
    static final String UNMATCHED = "results.unmatched";
    /** Those of the unmatched that have no key. */
    static final String KEYLESS = "results.keyless";

    private static final long serialVersionUID = 1L;

    private final JoinType type;
    private final TextKey leftKey;
    private final TextKey rightKey;

    ResultLines(Inputs inputs, JoinType type) {
        this.type = type;
        this.leftKey = inputs.leftSide.joinKey();
        this.rightKey = inputs.rightSide.joinKey();
    }

    /** The pairs have null for a missing side. */
    static DataStream<Result> of(DataStream<Tuple2<JsonRecord, JsonRecord>> pairs, Inputs inputs, JoinType type) {
        return pairs.process(new ResultLines(inputs, type)).uid("lines").name("lines");
    }

    /** Any further fields start with a comma. */
    static String line(@Nullable Long time, Tuple2<JsonRecord, JsonRecord> sides, String further) {
        String stamp = time == null || time == Times.START ? "null" : "\"" + Instant.ofEpochMilli(time) + "\"";
        return "{\"time\":" + stamp + ",\"left\":" + sides.f0 + ",\"right\":" + sides.f1 + further + "}";
    }

    @Override
    public void processElement(Tuple2<JsonRecord, JsonRecord> sides, Context context, Collector<Result> out) {
        count(sides, getRuntimeContext());
        out.collect(Result.of(line(context.timestamp(), sides, "")));
    }

    void count(Tuple2<JsonRecord, JsonRecord> sides, RuntimeContext runtime) {
        JsonRecord left = sides.f0;
        JsonRecord right = sides.f1;
        boolean matched = type == JoinType.SEMI || (left != null && right != null);
        runtime.getLongCounter(matched ? MATCHED : UNMATCHED).add(1L);
        if (!matched && (left != null ? leftKey.getKey(left) : rightKey.getKey(right)) == null) {
            runtime.getLongCounter(KEYLESS).add(1L);
        }
    }
}
