package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.Pair;
import dev.braid.join.CoProcessJoin;
import dev.braid.ttl.Retention;
import dev.braid.ttl.TtlDescriptors;
import java.time.Duration;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/**
 * The function of the template CustomJoin on the feed's rows, with a timer that frees each order when its last payment
 * is past. Both engines run this very class.
 */
final class OwnFunction extends KeyedCoProcessFunction<Long, FeedRow, FeedRow, Pair> {
    private static final long serialVersionUID = 1L;
    private static final Retention RETENTION = Retention.processingTime(Duration.ofDays(1));

    private final long waitMillis;
    private transient ValueState<FeedRow> order;
    private transient ListState<FeedRow> waiting;

    private OwnFunction(Duration wait) {
        this.waitMillis = wait.toMillis();
    }

    static JoinWiring onBraid(Duration wait) {
        return JoinWiring.of((orders, payments) -> CoProcessJoin.of(orders, payments)
                .on(row -> row.joinKey, row -> row.joinKey)
                .uid("join")
                .process(new OwnFunction(wait))
                .output());
    }

    static JoinWiring onFlink(Duration wait) {
        return JoinWiring.of((orders, payments) -> orders.keyBy(row -> row.joinKey)
                .connect(payments.keyBy(row -> row.joinKey))
                .process(new OwnFunction(wait))
                .uid("join"));
    }

    @Override
    public void open(OpenContext context) {
        order = getRuntimeContext().getState(TtlDescriptors.value("order", Types.POJO(FeedRow.class), RETENTION));
        waiting =
                getRuntimeContext().getListState(TtlDescriptors.list("waiting", Types.POJO(FeedRow.class), RETENTION));
    }

    @Override
    public void processElement1(FeedRow placed, Context context, Collector<Pair> out) throws Exception {
        order.update(placed);
        context.timerService().registerEventTimeTimer(placed.millis + waitMillis + 1);
        for (FeedRow payment : waiting.get()) {
            out.collect(Pair.of(placed, payment));
        }
        waiting.clear();
    }

    @Override
    public void processElement2(FeedRow payment, Context context, Collector<Pair> out) throws Exception {
        FeedRow placed = order.value();
        if (placed == null) {
            waiting.add(payment);
        } else {
            out.collect(Pair.of(placed, payment));
        }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Pair> out) {
        order.clear();
    }
}
