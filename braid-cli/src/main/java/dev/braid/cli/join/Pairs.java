package dev.braid.cli.join;

import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinContext;
import dev.braid.join.Miss;
import dev.braid.join.RichJoiner;
import org.apache.flink.api.common.accumulators.Histogram;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;

/** Puts the two sides of a result together, counts why facts miss, and for a profile notes the delay between them. */
final class Pairs extends RichJoiner<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> {
    static final TypeInformation<Tuple2<JsonRecord, JsonRecord>> TYPE = Types.TUPLE(JsonRecord.TYPE, JsonRecord.TYPE);

    private static final long serialVersionUID = 1L;

    private final boolean profiled;
    private final Histogram delays = new Histogram();

    Pairs(boolean profiled) {
        this.profiled = profiled;
    }

    static String accumulator(Miss miss) {
        return "miss." + miss;
    }

    @Override
    public Tuple2<JsonRecord, JsonRecord> join(JsonRecord left, JsonRecord right) {
        JoinContext result = context();
        result.miss()
                .ifPresent(miss ->
                        getRuntimeContext().getLongCounter(accumulator(miss)).add(1L));
        if (profiled && result.leftTime().isPresent() && result.rightTime().isPresent()) {
            delays.add(SpanChart.bucket(Times.minus(
                    result.rightTime().getAsLong(), result.leftTime().getAsLong())));
        }
        return Tuple2.of(left, right);
    }

    /** Not sooner: heartbeats would serialize it while it changes. */
    @Override
    public void close() {
        if (profiled) {
            getRuntimeContext().addAccumulator(Profile.DELAYS, delays);
        }
    }
}
