package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.feed.FourTablesFeed.Part;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.job.TallySink;
import dev.braid.join.IntervalJoin;
import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.BraidOptions;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Each workload's join in Braid's Java API, with the settings that a user gets by default. */
final class BraidApiJoins {
    private BraidApiJoins() {}

    static JoinWiring inner(Duration lower, Duration upper) {
        return JoinWiring.of((left, right) ->
                interval(left, right, lower, upper).inner(Pair::of).output());
    }

    static JoinWiring left(Duration lower, Duration upper) {
        return JoinWiring.of((left, right) ->
                interval(left, right, lower, upper).left(Pair::of).output());
    }

    static JoinWiring withoutSpill(JoinWiring join) {
        return (left, right) -> {
            left.getExecutionEnvironment().configure(new Configuration().set(BraidOptions.SPILL_SIZE, MemorySize.ZERO));
            join.wire(left, right);
        };
    }

    static JoinWiring temporal() {
        return JoinWiring.of((facts, versions) -> TemporalJoin.of(
                        facts,
                        ChangelogTable.fromUpserts(versions, event -> event.joinKey)
                                .keepForever()
                                .uid("versions"))
                .on(fact -> fact.joinKey)
                .failOnLate()
                .uid("join")
                .inner(Pair::of)
                .output());
    }

    static JoinWiring foreignKey() {
        return (orders, customers) ->
                TallySink.attachTo(TableJoin.of(table(orders, "orders"), table(customers, "customers"))
                        .onForeignKey(order -> order.joinKey)
                        .inner(Pair::of)
                        .uid("join"));
    }

    static JoinWiring fourTables() {
        return (orders, others) -> {
            MultiJoin<Long> join = MultiJoin.on(Types.LONG);
            MultiJoin.Input<FeedRow> order = join.inner(table(orders, "orders"));
            MultiJoin.Input<FeedRow> line = add(join, others, Part.LINE);
            MultiJoin.Input<FeedRow> payment = add(join, others, Part.PAYMENT);
            MultiJoin.Input<FeedRow> shipment = add(join, others, Part.SHIPMENT);
            TallySink.attachTo(
                    join.select(rows -> Pair.of(rows.get(order), rows.get(line), rows.get(payment), rows.get(shipment)))
                            .uid("join"));
        };
    }

    private static MultiJoin.Input<FeedRow> add(MultiJoin<Long> join, DataStream<FeedRow> events, Part part) {
        return join.inner(table(events.filter(part::holds), part.name()), event -> event.joinKey);
    }

    private static ChangelogTable<Long, FeedRow> table(DataStream<FeedRow> upserts, String uid) {
        return ChangelogTable.fromUpserts(upserts, event -> event.id)
                .keepForever()
                .uid(uid);
    }

    private static IntervalJoin<FeedRow, FeedRow> interval(
            DataStream<FeedRow> left, DataStream<FeedRow> right, Duration lower, Duration upper) {
        return IntervalJoin.of(left, right)
                .on(event -> event.joinKey, event -> event.joinKey)
                .between(lower, upper)
                .failOnLate()
                .uid("join");
    }
}
