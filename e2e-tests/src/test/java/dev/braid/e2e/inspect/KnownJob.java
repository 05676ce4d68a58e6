package dev.braid.e2e.inspect;

import dev.braid.e2e.LoopSource;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.Pick;
import dev.braid.join.RichJoiner;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.watermark.Watermark;

/** Joins over seeded rows that are all after the one watermark, so that none expires. */
public final class KnownJob {
    static final long WATERMARK = 1_700_000_000_000L;
    static final List<Event> LEFT = events(1, 3_000);
    static final List<Event> RIGHT = events(2, 2_000);

    /** How many rows of each input have been sent. */
    static final AtomicIntegerArray SENT = new AtomicIntegerArray(2);

    static volatile int released;

    private KnownJob() {}

    /** As a table's change, one in seven is a delete. */
    public record Event(String key, long time, int number) {
        boolean deletes() {
            return number % 7 == 0;
        }
    }

    /** A key and a row that Flink takes for POJOs, without a {@code toString}. */
    public static class Account {
        public String name = "";

        static Account of(Event event) {
            Account account = new Account();
            account.name = event.key();
            return account;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Account that && name.equals(that.name);
        }

        @Override
        public int hashCode() {
            return name.hashCode();
        }
    }

    /** A few keys have hundreds of rows and most have one or two, so both of a buffer's places are used. */
    private static List<Event> events(long seed, int count) {
        Random random = new Random(seed);
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int key = random.nextInt(4) == 0 ? random.nextInt(1 + random.nextInt(5)) : 10 + random.nextInt(900);
            events.add(new Event("k" + key, WATERMARK + seed + 10L * (i + 1), i));
        }
        return events;
    }

    static void build(StreamExecutionEnvironment env) {
        DataStream<Event> left =
                new Rows(0).addTo(env, TypeInformation.of(Event.class)).uid("left-source");
        DataStream<Event> right =
                new Rows(1).addTo(env, TypeInformation.of(Event.class)).uid("right-source");
        Duration hour = Duration.ofHours(1);
        discard(IntervalJoin.of(left, right)
                .on(Event::key, Event::key)
                .between(hour.negated(), hour)
                .uid("interval")
                .full((a, b) -> "")
                .output());
        discard(IntervalJoin.of(left, right)
                .on(Event::key, Event::key)
                .between(hour.negated(), hour)
                .uid("rich")
                .inner(new Remembering())
                .output());
        DataStream<Account> kryo =
                right.map(Account::of, new GenericTypeInfo<>(Account.class)).setParallelism(1);
        discard(IntervalJoin.of(left, kryo)
                .on(Account::of, account -> account, TypeInformation.of(Account.class))
                .between(hour.negated(), hour)
                .uid("classes")
                .full((a, b) -> "")
                .output());
        ChangelogTable<String, Event> table = table(right, "right-table");
        DataStream<Event> none = left.filter(event -> false).setParallelism(1);
        discard(LookupJoin.of(none, table)
                .on(Event::key)
                .uid("lookup")
                .inner((a, b) -> "")
                .output());
        discard(LookupJoin.of(none, table)
                .on(Event::key)
                .broadcast(10_000)
                .uid("broadcast")
                .inner((a, b) -> "")
                .output());
        discard(TemporalJoin.of(left, table)
                .on(Event::key)
                .uid("temporal")
                .inner((a, b) -> "")
                .output());
        discard(IntervalJoin.of(left, right)
                .on(Event::key, Event::key)
                .between(hour.negated(), hour)
                .pick(Pick.LAST)
                .uid("pick")
                .left((a, b) -> "")
                .output());
        discard(LookupJoin.of(none, table)
                .inRange(Event::time, Event::time, row -> row.time() + 5)
                .broadcast(10_000)
                .uid("broadcast-ranges")
                .inner((a, b) -> "")
                .output());
        discard(LookupJoin.of(none, table)
                .onColumn(Event::key, Event::key)
                .uid("column")
                .inner((a, b) -> "")
                .output());
        left.keyBy(Event::key, Types.STRING)
                .reduce((a, b) -> b)
                .uid("flinks-own")
                .sinkTo(new DiscardingSink<>());
    }

    private static ChangelogTable<String, Event> table(DataStream<Event> changes, String uid) {
        return ChangelogTable.fromUpserts(changes, Event::key)
                .deleteWhen(Event::deletes)
                .keepForever()
                .uid(uid);
    }

    private static void discard(DataStream<String> results) {
        results.sinkTo(new DiscardingSink<>());
    }

    /** Puts a state of Flink's own, and of the job's class, among the engine's. */
    private static final class Remembering extends RichJoiner<Event, Event, String> {
        private static final long serialVersionUID = 1L;

        private transient ValueState<Event> last;

        @Override
        public void open(OpenContext context) {
            last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Event.class));
        }

        @Override
        public String join(Event left, Event right) throws IOException {
            last.update(right);
            return "";
        }
    }

    private static final class Rows implements LoopSource<Event> {
        private static final long serialVersionUID = 1L;

        private final int input;
        private volatile boolean running = true;

        Rows(int input) {
            this.input = input;
        }

        @Override
        public void run(Output<Event> context) {
            List<Event> events = input == 0 ? LEFT : RIGHT;
            context.emitWatermark(new Watermark(WATERMARK));
            for (int next = 0; running; ) {
                if (next < Math.min(released, events.size())) {
                    Event event = events.get(next++);
                    context.collectWithTimestamp(event, event.time());
                    SENT.set(input, next);
                } else {
                    LockSupport.parkNanos(2_000_000);
                }
            }
        }

        @Override
        public void cancel() {
            running = false;
        }
    }
}
