package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.Event;
import dev.braid.benchmarks.feed.FourTablesFeed.Part;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.job.TallySink;
import dev.braid.benchmarks.job.Wiring;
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

/** Each workload's join on Braid, with the settings that a user gets by default. */
final class BraidJoins {
    private BraidJoins() {}

    static Wiring inner(Duration lower, Duration upper) {
        return Wiring.of((left, right) ->
                interval(left, right, lower, upper).inner(Pair::of).output());
    }

    static Wiring left(Duration lower, Duration upper) {
        return Wiring.of((left, right) ->
                interval(left, right, lower, upper).left(Pair::of).output());
    }

    static Wiring withoutSpill(Wiring join) {
        return (left, right) -> {
            left.getExecutionEnvironment().configure(new Configuration().set(BraidOptions.SPILL_SIZE, MemorySize.ZERO));
            join.wire(left, right);
        };
    }

    static Wiring temporal() {
        return Wiring.of((facts, versions) -> TemporalJoin.of(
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

    static Wiring foreignKey() {
        return (orders, customers) ->
                TallySink.attachTo(TableJoin.of(table(orders, "orders"), table(customers, "customers"))
                        .onForeignKey(order -> order.joinKey)
                        .inner(Pair::of)
                        .uid("join"));
    }

    static Wiring fourTables() {
        return (orders, others) -> {
            MultiJoin<Long> join = MultiJoin.on(Types.LONG);
            MultiJoin.Input<Event> order = join.inner(table(orders, "orders"));
            MultiJoin.Input<Event> line = add(join, others, Part.LINE);
            MultiJoin.Input<Event> payment = add(join, others, Part.PAYMENT);
            MultiJoin.Input<Event> shipment = add(join, others, Part.SHIPMENT);
            TallySink.attachTo(
                    join.select(rows -> Pair.of(rows.get(order), rows.get(line), rows.get(payment), rows.get(shipment)))
                            .uid("join"));
        };
    }

    private static MultiJoin.Input<Event> add(MultiJoin<Long> join, DataStream<Event> events, Part part) {
        return join.inner(table(events.filter(part::holds), part.name()), event -> event.joinKey);
    }

    private static ChangelogTable<Long, Event> table(DataStream<Event> upserts, String uid) {
        return ChangelogTable.fromUpserts(upserts, event -> event.id)
                .keepForever()
                .uid(uid);
    }

    private static IntervalJoin<Event, Event> interval(
            DataStream<Event> left, DataStream<Event> right, Duration lower, Duration upper) {
        return IntervalJoin.of(left, right)
                .on(event -> event.joinKey, event -> event.joinKey)
                .between(lower, upper)
                .failOnLate()
                .uid("join");
    }
}
