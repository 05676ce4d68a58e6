package dev.braid.join;

import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.Scenario.Type;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.ttl.BraidOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;

/** One random join that picks or explains, compared with a nested loop after every step. */
final class PickRun {
    private static final long NONE = Long.MIN_VALUE;

    private final SplittableRandom random;
    private final Pick pick;
    private final Type type;
    private final long lower;
    private final long upper;
    private final long window;
    private final long margin;
    private final boolean filtered;
    private final boolean breaksTies;
    private final OutputTime outputTime;
    private boolean explains;

    private final Inlet<Event> leftIn = new Inlet<>("left", TypeInformation.of(Event.class));
    private final Inlet<Event> rightIn = new Inlet<>("right", TypeInformation.of(Event.class));
    private final Outlet<String> resultsOut = new Outlet<>("results");
    private final Outlet<Event> aloneOut = new Outlet<>("alone");
    private final Outlet<NearMiss<Event, Event>> leftMissesOut = new Outlet<>("left misses");
    private final Outlet<NearMiss<Event, Event>> rightMissesOut = new Outlet<>("right misses");
    private final List<Event> lefts = new ArrayList<>();
    private final List<Event> rights = new ArrayList<>();
    private final List<String> results = new ArrayList<>();
    private final List<String> misses = new ArrayList<>();
    private long closed = NONE;
    private PipelineDriver job;

    /** With a null pick it is a join of any outer type, on an interval or on windows. */
    PickRun(long seed, Pick pick) {
        this.random = new SplittableRandom(seed);
        this.pick = pick;
        type = pick == null ? Type.values()[1 + random.nextInt(5)] : Type.values()[random.nextInt(2)];
        lower = random.nextLong(-25, 8);
        upper = lower + random.nextLong(random.nextInt(4) == 0 ? 3 : 45);
        window = pick == null && random.nextInt(3) == 0 ? random.nextLong(1, 20) : 0;
        margin = random.nextLong(25);
        filtered = random.nextBoolean();
        breaksTies = pick != null && random.nextBoolean();
        outputTime = pick == null ? OutputTime.LATER : OutputTime.values()[random.nextInt(4)];
        explains = pick == null || random.nextBoolean();
    }

    /** With {@code toggles}, restores turn explaining on and off, and near misses are checked only for their rows. */
    void check(int steps, boolean toggles, boolean rocksDb) {
        DriverOptions options = Words.STEADY
                .objectReuse(random.nextBoolean())
                .set(PipelineOptions.MAX_PARALLELISM, 8)
                .set(BraidOptions.CACHE_SIZE, MemorySize.parse(random.nextBoolean() ? "1kb" : "8mb"))
                .set(BraidOptions.PAGE_SIZE, MemorySize.parse(random.nextBoolean() ? "64b" : "3kb"));
        try (PipelineDriver started = PipelineDriver.start(rocksDb ? options.onRocksDb() : options, this::wire)) {
            job = started;
            long now = 0;
            for (int step = 0; step < steps; step++) {
                now += random.nextInt(3);
                int choice = random.nextInt(100);
                if (choice < 72) {
                    send(Math.max(closed + 1, now + random.nextInt(-12, 12)), step);
                } else if (choice < 96) {
                    close(now - random.nextInt(14));
                } else if (toggles) {
                    explains = !explains;
                    job.upgrade(this::wire);
                } else {
                    int parallelism = 1 + random.nextInt(3);
                    job.restore(before -> before.parallelism(parallelism));
                }
                compare(toggles);
            }
            close(now + 200);
            compare(toggles);
            assertThat(job.stateEntries()).as("state of %s", this).isEmpty();
            assertThat(metric("left.rowsHeld") + metric("right.rowsHeld")).isZero();
            if (pick != null) {
                long matched =
                        lefts.stream().filter(row -> picked(row).isPresent()).count();
                assertThat(List.of(metric("pairs"), metric("left.rowsMatched"), metric("left.rowsUnmatched")))
                        .containsExactly(matched, matched, lefts.size() - matched);
            }
            if (explains && !toggles && type != Type.RIGHT) {
                assertThat(metric("left.nearMisses"))
                        .isEqualTo(misses.stream()
                                .filter(miss -> miss.startsWith("l") && !miss.contains("null"))
                                .count());
            }
        }
    }

    private long metric(String name) {
        return job.metric(Words.UID, "braid." + name).stream()
                .mapToLong(each -> each)
                .sum();
    }

    private void send(long time, int step) {
        boolean isLeft = random.nextBoolean();
        String key = random.nextInt(25) == 0 ? null : "k" + random.nextInt(1 + random.nextInt(5));
        // Names are of one length and in no order, so their bytes sort as they do, and not as they arrive.
        String name = String.format(Locale.ROOT, "%s%03d%03d", isLeft ? "l" : "r", random.nextInt(1000), step);
        (isLeft ? lefts : rights).add(new Event(key, name, time));
        job.send(isLeft ? leftIn : rightIn, new Event(key, name, time), time);
    }

    private void close(long time) {
        closed = Math.max(closed, time);
        job.watermark(leftIn, closed + 1).watermark(rightIn, closed + 1);
    }

    private void wire(Wiring wiring) {
        var left = wiring.input(leftIn);
        var right = wiring.input(rightIn);
        TimeBoundedJoin<Event, Event, ?> join;
        if (window > 0) {
            join = WindowJoin.of(left, right).size(ms(window));
        } else {
            var interval = IntervalJoin.of(left, right).between(ms(lower), ms(upper));
            join = pick == null ? interval : interval.pick(pick);
            join = breaksTies ? interval.tieBreak((one, other) -> rank(one) - rank(other)) : join;
        }
        join = join.on(Event::key, Event::key).outputTime(outputTime).uid(Words.UID);
        join = filtered ? join.where(Event::suit) : join;
        join = explains ? join.explain(ms(margin)) : join;
        JoinResult<Event, Event, ?> result;
        if (type == Type.SEMI || type == Type.ANTI) {
            var alone = type == Type.SEMI ? join.semi() : join.anti();
            wiring.output(aloneOut, alone.output());
            result = alone;
        } else {
            JoinResult<Event, Event, String> pairs = switch (type) {
                case INNER -> join.inner(new Reasons());
                case LEFT -> join.left(new Reasons());
                case RIGHT -> join.right(new Reasons());
                default -> join.full(new Reasons());
            };
            wiring.output(resultsOut, pairs.returns(Types.STRING).output());
            result = pairs;
        }
        if (explainsLeft()) {
            wiring.output(leftMissesOut, result.nearMissesLeft());
        }
        if (explainsRight()) {
            wiring.output(rightMissesOut, result.nearMissesRight());
        }
    }

    private boolean explainsLeft() {
        return explains && type != Type.RIGHT;
    }

    private boolean explainsRight() {
        return explains && (type == Type.RIGHT || type == Type.FULL);
    }

    /** It leaves some ties to the bytes. */
    private static int rank(Event row) {
        return row.name.charAt(3) % 2;
    }

    private void compare(boolean toggles) {
        for (Emitted<?> result : type == Type.SEMI || type == Type.ANTI ? take(aloneOut) : take(resultsOut)) {
            results.add(result.value() + "@" + result.timestamp());
        }
        if (explainsLeft()) {
            take(leftMissesOut).forEach(this::note);
        }
        if (explainsRight()) {
            take(rightMissesOut).forEach(this::note);
        }
        List<String> expected = new ArrayList<>();
        List<String> expectedMisses = new ArrayList<>();
        lefts.forEach(row -> expect(row, true, expected, expectedMisses));
        rights.forEach(row -> expect(row, false, expected, expectedMisses));
        assertThat(sorted(results)).as("results of %s", this).isEqualTo(sorted(expected));
        if (toggles) {
            assertThat(expectedMisses.stream().map(miss -> miss.substring(0, 7)).toList())
                    .containsAll(
                            misses.stream().map(miss -> miss.substring(0, 7)).toList());
        } else if (explains) {
            assertThat(sorted(misses)).as("near misses of %s", this).isEqualTo(sorted(expectedMisses));
        }
    }

    private static List<String> sorted(List<String> lines) {
        return lines.stream().sorted().toList();
    }

    private <T> List<Emitted<T>> take(Outlet<T> outlet) {
        List<Emitted<T>> taken = job.take(outlet);
        assertThat(taken).as("behind the watermark in %s", this).noneMatch(Emitted::trailsWatermark);
        return taken;
    }

    private void note(Emitted<NearMiss<Event, Event>> emitted) {
        NearMiss<Event, Event> miss = emitted.value();
        assertThat(miss.time()).isEqualTo(miss.row().time);
        assertThat(miss.partnerTime()).isEqualTo(miss.partner() == null ? null : miss.partner().time);
        misses.add(miss.row() + " " + miss.reason() + " " + miss.partner() + " " + miss.outsideMillis() + "@"
                + emitted.timestamp());
    }

    private void expect(Event row, boolean isLeft, List<String> expected, List<String> expectedMisses) {
        List<Event> partners = partners(row, isLeft);
        if (partners.isEmpty()) {
            expectUnmatched(row, isLeft, expected, expectedMisses);
        } else if (isLeft && pick != null) {
            Event best = picked(row).orElseThrow();
            // It is settled once no time is open at which a row would be as good.
            boolean settled = LongStream.rangeClosed(row.time + lower, row.time + upper)
                    .noneMatch(time -> time > closed && order(row).compare(time, best.time) <= 0);
            long stamp = switch (outputTime) {
                case LATER -> Math.max(row.time, best.time);
                case LEFT -> row.time;
                case RIGHT -> best.time;
                case DEADLINE -> Math.max(row.time, row.time + upper);
            };
            if (settled) {
                expected.add(Words.pair(row.name, best.name) + "@" + stamp);
            }
        } else if (isLeft && type == Type.SEMI) {
            expected.add(row + "@" + row.time);
        } else if (isLeft && type != Type.ANTI) {
            partners.forEach(
                    each -> expected.add(Words.pair(row.name, each.name) + "@" + Math.max(row.time, each.time)));
        }
    }

    private void expectUnmatched(Event row, boolean isLeft, List<String> expected, List<String> expectedMisses) {
        if (isLeft ? type == Type.RIGHT : type != Type.RIGHT && type != Type.FULL) {
            return;
        }
        long last = last(row, isLeft);
        Optional<Event> nearest = ofKey(row, isLeft).stream()
                .filter(other -> Math.abs(outside(row, isLeft, other)) <= margin)
                .min(Comparator.<Event>comparingLong(other -> Math.abs(outside(row, isLeft, other)))
                        .thenComparingLong(
                                other -> outside(row, isLeft, other) == 0 ? Math.abs(other.time - row.time) : 0)
                        .thenComparingLong(other -> other.time)
                        .thenComparing(other -> other.name));
        long outside = nearest.map(other -> outside(row, isLeft, other)).orElse(0L);
        UnmatchedReason reason = row.key == null
                ? UnmatchedReason.NULL_KEY
                : nearest.isPresent() && outside == 0 ? UnmatchedReason.PREDICATE : UnmatchedReason.NO_PARTNER;
        if ((row.key == null || last <= closed) && type != Type.INNER && type != Type.SEMI) {
            String pair = isLeft ? Words.pair(row.name, null) : Words.pair(null, row.name);
            long stamp = outputTime == OutputTime.DEADLINE ? Math.max(row.time, last) : row.time;
            expected.add((type == Type.ANTI ? row.name : pair + reason) + "@" + stamp);
        }
        long due = row.key == null ? row.time : Math.max(row.time, last + margin);
        if (row.key == null || due <= closed) {
            expectedMisses.add(row + " " + reason + " " + nearest.orElse(null) + " " + outside + "@" + due);
        }
    }

    private Optional<Event> picked(Event left) {
        return partners(left, true).stream()
                .min(Comparator.<Event, Long>comparing(right -> right.time, order(left))
                        .thenComparingInt(right -> breaksTies ? rank(right) : 0)
                        .thenComparing(right -> right.name));
    }

    /** Times, the best first. */
    private Comparator<Long> order(Event left) {
        return switch (pick) {
            case FIRST -> Comparator.naturalOrder();
            case LAST -> Comparator.reverseOrder();
            case NEAREST ->
                Comparator.<Long>comparingLong(time -> Math.abs(time - left.time))
                        .thenComparingLong(time -> time);
        };
    }

    private List<Event> partners(Event row, boolean isLeft) {
        return ofKey(row, isLeft).stream()
                .filter(other -> outside(row, isLeft, other) == 0)
                .filter(other -> !filtered || (isLeft ? Event.suit(row, other) : Event.suit(other, row)))
                .toList();
    }

    private List<Event> ofKey(Event row, boolean isLeft) {
        return (isLeft ? rights : lefts)
                .stream()
                        .filter(other -> row.key != null && row.key.equals(other.key))
                        .toList();
    }

    private long outside(Event row, boolean isLeft, Event other) {
        long last = last(row, isLeft);
        long first = window > 0 ? last - window + 1 : last - (upper - lower);
        return other.time < first ? other.time - first : Math.max(0, other.time - last);
    }

    private long last(Event row, boolean isLeft) {
        if (window > 0) {
            return (Math.floorDiv(row.time, window) + 1) * window - 1;
        }
        return isLeft ? row.time + upper : row.time - lower;
    }

    @Override
    public String toString() {
        return List.of(type, outputTime, "pick " + pick, "bounds " + lower + "," + upper, "window " + window)
                + " margin " + margin + (filtered ? " filtered" : "") + " closed " + closed;
    }

    private static final class Reasons extends RichJoiner<Event, Event, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public String join(Event left, Event right) {
            return Event.pair(left, right).name
                    + context().unmatched().map(Enum::name).orElse("");
        }
    }
}
