package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.PARENTS;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.UnboundedJoin;
import dev.braid.join.WindowJoin;
import dev.braid.ttl.EventTimeTtl;
import dev.braid.ttl.Retention;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** The operators that give events. */
final class StreamPipelines {
    private static final Duration SESSION = Duration.ofMillis(150);

    private StreamPipelines() {}

    static List<Pipeline> all() {
        return List.of(
                Pipeline.ofEvents(
                        "interval",
                        in -> IntervalJoin.of(in.get(LEFT), in.get(RIGHT))
                                .on(Entry::key, Entry::key)
                                .between(Duration.ofMillis(-40), Duration.ofMillis(90))
                                .failOnLate()
                                .uid(in.uid())
                                .full(Controls::join)
                                .output(),
                        all -> joined(
                                all, (l, r) -> r.time() - l.time() >= -40 && r.time() - l.time() <= 90, true, true)),
                Pipeline.ofEvents(
                        "window",
                        in -> WindowJoin.of(in.get(LEFT), in.get(RIGHT))
                                .on(Entry::key, Entry::key)
                                .size(Duration.ofMillis(128))
                                .failOnLate()
                                .uid(in.uid())
                                .left(Controls::join)
                                .output(),
                        all -> joined(all, (l, r) -> l.time() >> 7 == r.time() >> 7, true, false)),
                Pipeline.ofEvents(
                        "unbounded",
                        in -> UnboundedJoin.of(in.get(LEFT), in.get(RIGHT))
                                .on(Entry::key, Entry::key)
                                .retainLeft(Retention.eventTime(Duration.ofMillis(200)))
                                .retainRight(Retention.eventTime(Duration.ofMillis(30)))
                                .uid(in.uid())
                                .inner(Controls::join)
                                .output(),
                        all -> joined(
                                all, (l, r) -> r.time() - l.time() >= -30 && r.time() - l.time() <= 200, false, false)),
                Pipeline.ofEvents(
                        "temporal",
                        in -> TemporalJoin.of(in.get(LEFT), in.table(PARENTS))
                                .on(Entry::ref)
                                .failOnLate()
                                .uid(in.uid())
                                .left(Controls::join)
                                .output(),
                        all -> Entry.of(all, LEFT).stream()
                                .map(fact -> Entry.pair(
                                        fact,
                                        Entry.fold(all.subList(0, (int) Math.max(0, fact.time() + 1)), PARENTS)
                                                .get(fact.ref())))),
                Pipeline.ofEvents(
                        "business-time",
                        in -> TemporalJoin.of(in.get(LEFT), in.table(PARENTS))
                                .on(Entry::ref)
                                .validAt(StreamPipelines::asked, StreamPipelines::validFrom, Duration.ofMillis(300))
                                .failOnLate()
                                .uid(in.uid())
                                .left(Controls::join)
                                .output(),
                        all -> Entry.of(all, LEFT).stream().map(fact -> Entry.pair(fact, validVersion(all, fact)))),
                lookup("lookup", false),
                lookup("broadcast", true),
                Pipeline.ofEvents(
                        "ttl",
                        in -> EventTimeTtl.process(in.get(PARENTS).keyBy(Entry::key), new Sessions())
                                .uid(in.uid()),
                        StreamPipelines::sessions));
    }

    /** Its table is the right input, which has loaded when that ends. Until then every fact waits in state. */
    private static Pipeline lookup(String name, boolean broadcast) {
        return Pipeline.ofEvents(
                name,
                in -> {
                    var join = LookupJoin.of(in.get(LEFT), in.table(RIGHT))
                            .on(Entry::ref)
                            .loadedAtEnd()
                            .uid(in.uid());
                    return (broadcast ? join.broadcast(1_000) : join)
                            .left(Controls::join)
                            .output();
                },
                all -> {
                    Map<String, Entry> table = Entry.fold(all, RIGHT);
                    return Entry.of(all, LEFT).stream().map(fact -> Entry.pair(fact, table.get(fact.ref())));
                });
    }

    private static long asked(Entry fact) {
        return fact.time() - fact.id() % 300;
    }

    private static long validFrom(Entry row) {
        return row.time() - row.id() * 37L % 400;
    }

    private static Entry validVersion(List<Entry> all, Entry fact) {
        Entry valid = null;
        for (Entry row : Entry.of(all, PARENTS)) {
            if (row.key().equals(fact.ref()) && row.time() <= fact.time()) {
                if (row.ref() == null) {
                    valid = null;
                } else if (validFrom(row) <= asked(fact) && (valid == null || validFrom(row) >= validFrom(valid))) {
                    valid = row;
                }
            }
        }
        return valid;
    }

    private static Stream<String> joined(
            List<Entry> all, BiPredicate<Entry, Entry> near, boolean loneLeft, boolean loneRight) {
        List<String> results = new ArrayList<>();
        Set<Entry> matched = new HashSet<>();
        List<Entry> rights = Entry.of(all, RIGHT);
        for (Entry left : Entry.of(all, LEFT)) {
            rights.stream()
                    .filter(right -> right.key().equals(left.key()) && near.test(left, right))
                    .forEach(right -> {
                        results.add(Entry.pair(left, right));
                        matched.addAll(List.of(left, right));
                    });
            if (loneLeft && !matched.contains(left)) {
                results.add(Entry.pair(left, null));
            }
        }
        rights.stream()
                .filter(right -> loneRight && !matched.contains(right))
                .forEach(right -> results.add(Entry.pair(null, right)));
        return results.stream();
    }

    private static Stream<String> sessions(List<Entry> all) {
        Map<String, Entry> last = new HashMap<>();
        return Entry.of(all, PARENTS).stream().map(entry -> {
            Entry before = last.put(entry.key(), entry);
            return Entry.pair(
                    before == null || entry.time() - before.time() > SESSION.toMillis() ? null : before, entry);
        });
    }

    /** Pairs each row with the one before it, unless that has expired. */
    private static final class Sessions extends KeyedProcessFunction<String, Entry, String> {
        private static final long serialVersionUID = 1L;

        private transient ValueState<Entry> last;

        @Override
        public void open(OpenContext context) {
            last = EventTimeTtl.of(this).value("last", TypeInformation.of(Entry.class), Retention.eventTime(SESSION));
        }

        @Override
        public void processElement(Entry entry, Context context, Collector<String> out) throws IOException {
            out.collect(Entry.pair(last.value(), entry));
            last.update(entry);
        }
    }
}
