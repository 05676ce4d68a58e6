package dev.braid.cli.join;

import dev.braid.cli.run.Result;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.join.NearMiss;
import dev.braid.join.UnmatchedReason;
import java.time.Instant;
import java.util.Locale;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes each unmatched row of one side as {@link ResultLines} does, with a further field that says why it is so. */
final class ExplainedLines extends RichMapFunction<NearMiss<JsonRecord, JsonRecord>, Result> {
    /** Unmatched rows whose nearest partner lay before their bounds. */
    static final String EARLY = "results.partnerEarly";

    static final String LATE = "results.partnerLate";

    private static final long serialVersionUID = 1L;

    private final boolean isLeft;
    private final ResultLines counts;

    private ExplainedLines(boolean isLeft, ResultLines counts) {
        this.isLeft = isLeft;
        this.counts = counts;
    }

    static DataStream<Result> ofLeft(
            DataStream<NearMiss<JsonRecord, JsonRecord>> misses, Inputs inputs, JoinType type) {
        return misses.map(new ExplainedLines(true, new ResultLines(inputs, type)))
                .uid("left-explained")
                .name("explained lines");
    }

    static DataStream<Result> ofRight(
            DataStream<NearMiss<JsonRecord, JsonRecord>> misses, Inputs inputs, JoinType type) {
        return misses.map(new ExplainedLines(false, new ResultLines(inputs, type)))
                .uid("right-explained")
                .name("explained lines");
    }

    @Override
    public Result map(NearMiss<JsonRecord, JsonRecord> miss) {
        Tuple2<JsonRecord, JsonRecord> sides = isLeft ? Tuple2.of(miss.row(), null) : Tuple2.of(null, miss.row());
        counts.count(sides, getRuntimeContext());
        if (miss.outsideMillis() != 0) {
            getRuntimeContext()
                    .getLongCounter(miss.outsideMillis() < 0 ? EARLY : LATE)
                    .add(1L);
        }
        Long time = miss.partnerTime();
        String nearest = time == null
                ? "null"
                : "{\"time\":\"" + Instant.ofEpochMilli(time) + "\",\"outside_ms\":" + miss.outsideMillis()
                        + ",\"row\":" + miss.partner() + "}";
        String why = ",\"why\":{\"reason\":\"" + text(miss.reason()) + "\",\"nearest\":" + nearest + "}";
        return Result.of(ResultLines.line(miss.time(), sides, why));
    }

    private static String text(UnmatchedReason reason) {
        return reason.name().toLowerCase(Locale.ROOT);
    }
}
