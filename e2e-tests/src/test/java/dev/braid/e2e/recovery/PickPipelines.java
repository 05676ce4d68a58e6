package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.join.IntervalJoin;
import dev.braid.join.Pick;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;

/** The interval join that picks one partner, and the near misses of one that does not. */
final class PickPipelines {
    private static final long LOWER = -40;
    private static final long UPPER = 90;
    private static final long MARGIN = 60;

    private PickPipelines() {}

    static List<Pipeline> all() {
        return List.of(
                Pipeline.ofEvents(
                        "pick",
                        in -> IntervalJoin.of(in.get(LEFT), in.get(RIGHT))
                                .on(Entry::key, Entry::key)
                                .between(Duration.ofMillis(LOWER), Duration.ofMillis(UPPER))
                                .pick(Pick.NEAREST)
                                .tieBreak((one, other) -> Integer.compare(one.id(), other.id()))
                                .failOnLate()
                                .uid(in.uid())
                                .left(Controls::join)
                                .output(),
                        PickPipelines::nearest),
                Pipeline.ofEvents(
                        "near-misses",
                        in -> IntervalJoin.of(in.get(LEFT), in.get(RIGHT))
                                .on(Entry::key, Entry::key)
                                .between(Duration.ofMillis(LOWER), Duration.ofMillis(UPPER))
                                .explain(Duration.ofMillis(MARGIN))
                                .failOnLate()
                                .uid(in.uid())
                                .anti()
                                .nearMissesLeft()
                                .map(miss -> Controls.join(miss.row(), null) + " " + miss.outsideMillis(), Types.STRING)
                                .uid(in.uid() + "-lines"),
                        PickPipelines::nearMisses));
    }

    private static Stream<String> nearest(List<Entry> all) {
        List<Entry> rights = Entry.of(all, RIGHT);
        List<String> results = new ArrayList<>();
        for (Entry left : Entry.of(all, LEFT)) {
            Entry best = rights.stream()
                    .filter(right -> right.key().equals(left.key()) && outside(left, right) == 0)
                    .min(Comparator.<Entry>comparingLong(right -> Math.abs(right.time() - left.time()))
                            .thenComparingLong(Entry::time)
                            .thenComparingInt(Entry::id))
                    .orElse(null);
            results.add(Entry.pair(left, best));
        }
        return results.stream();
    }

    private static Stream<String> nearMisses(List<Entry> all) {
        List<Entry> rights = Entry.of(all, RIGHT);
        List<String> results = new ArrayList<>();
        for (Entry left : Entry.of(all, LEFT)) {
            long least = rights.stream()
                    .filter(right -> right.key().equals(left.key()))
                    .map(right -> outside(left, right))
                    .min(Comparator.<Long>comparingLong(Math::abs).thenComparingLong(signed -> signed))
                    .orElse(Long.MAX_VALUE);
            if (least != 0) {
                results.add(Entry.pair(left, null) + " " + (Math.abs(least) <= MARGIN ? least : 0));
            }
        }
        return results.stream();
    }

    private static long outside(Entry left, Entry right) {
        long gap = right.time() - left.time();
        return gap < LOWER ? gap - LOWER : Math.max(0, gap - UPPER);
    }
}
