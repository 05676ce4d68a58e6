package dev.braid.join;

import static dev.braid.join.Words.ms;

import dev.braid.ttl.Retention;
import java.util.random.RandomGenerator;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A join's definition, in a form from which both the real join and the nested loop are made. */
record Scenario(Type type, Shape shape, long grace, boolean filtered, OutputTime outputTime) {

    enum Type {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        SEMI,
        ANTI
    }

    /** Which times pair. */
    sealed interface Shape {
        boolean pairs(long left, long right);

        long lastPartnerOfLeft(long left);

        long lastPartnerOfRight(long right);

        /** No two partners are further apart than this. */
        long reach();
    }

    record Interval(long lower, boolean lowerExclusive, long upper, boolean upperExclusive) implements Shape {
        static Interval random(RandomGenerator random) {
            long lower = random.nextLong(-40, 30);
            long width = random.nextBoolean() ? random.nextLong(4) : random.nextLong(80);
            return new Interval(
                    lower, width > 1 && random.nextBoolean(), lower + width, width > 0 && random.nextBoolean());
        }

        @Override
        public boolean pairs(long left, long right) {
            long gap = right - left;
            return (lowerExclusive ? gap > lower : gap >= lower) && (upperExclusive ? gap < upper : gap <= upper);
        }

        @Override
        public long lastPartnerOfLeft(long left) {
            return left + upper - (upperExclusive ? 1 : 0);
        }

        @Override
        public long lastPartnerOfRight(long right) {
            return right - lower - (lowerExclusive ? 1 : 0);
        }

        @Override
        public long reach() {
            return Math.max(Math.abs(lower), Math.abs(upper));
        }
    }

    record Window(long size, long offset) implements Shape {
        static Window random(RandomGenerator random) {
            long size = 1 + random.nextLong(random.nextBoolean() ? 5 : 70);
            return new Window(size, random.nextLong(1 - size, size));
        }

        @Override
        public boolean pairs(long left, long right) {
            return Math.floorDiv(left - offset, size) == Math.floorDiv(right - offset, size);
        }

        @Override
        public long lastPartnerOfLeft(long left) {
            return (Math.floorDiv(left - offset, size) + 1) * size + offset - 1;
        }

        @Override
        public long lastPartnerOfRight(long right) {
            return lastPartnerOfLeft(right);
        }

        @Override
        public long reach() {
            return size;
        }
    }

    /** Event-time TTLs. */
    record Ttls(long left, long right) implements Shape {
        /** Stands for no TTL: no script comes near it. */
        static final long FOREVER = 1L << 50;

        static Ttls random(RandomGenerator random) {
            return new Ttls(
                    random.nextInt(5) == 0 ? FOREVER : random.nextLong(1, 60),
                    random.nextInt(5) == 0 ? FOREVER : random.nextLong(1, 60));
        }

        static Retention retention(long ttl) {
            return ttl == FOREVER ? Retention.forever() : Retention.eventTime(ms(ttl));
        }

        @Override
        public boolean pairs(long leftTime, long rightTime) {
            return rightTime <= leftTime + left && leftTime <= rightTime + right;
        }

        @Override
        public long lastPartnerOfLeft(long time) {
            return time + left;
        }

        @Override
        public long lastPartnerOfRight(long time) {
            return time + right;
        }

        @Override
        public long reach() {
            return Math.max(left, right);
        }
    }

    static Scenario random(Type type, Shape shape, RandomGenerator random) {
        OutputTime[] times = OutputTime.values();
        return new Scenario(
                type,
                shape,
                random.nextBoolean() ? 0 : random.nextLong(15),
                random.nextInt(3) == 0,
                shape instanceof Ttls ? OutputTime.LATER : times[random.nextInt(times.length)]);
    }

    JoinResult<Event, Event, Event> build(DataStream<Event> left, DataStream<Event> right) {
        if (shape instanceof Ttls ttls) {
            return withOptions(UnboundedJoin.of(left, right))
                    .retainLeft(Ttls.retention(ttls.left()))
                    .retainRight(Ttls.retention(ttls.right()))
                    .inner(Event::pair);
        }
        if (shape instanceof Window window) {
            return ofType(withOptions(WindowJoin.of(left, right))
                    .size(ms(window.size()))
                    .offset(ms(window.offset()))
                    .outputTime(outputTime));
        }
        Interval bounds = (Interval) shape;
        IntervalJoin<Event, Event> join = withOptions(IntervalJoin.of(left, right))
                .between(ms(bounds.lower()), ms(bounds.upper()))
                .outputTime(outputTime);
        join = bounds.lowerExclusive() ? join.lowerBoundExclusive() : join;
        return ofType(bounds.upperExclusive() ? join.upperBoundExclusive() : join);
    }

    private <J extends StreamJoin<Event, Event, J>> J withOptions(J join) {
        J keyed = join.on(Event::key, Event::key).grace(ms(grace)).uid(Words.UID);
        return filtered ? keyed.where(Event::suit) : keyed;
    }

    private JoinResult<Event, Event, Event> ofType(TimeBoundedJoin<Event, Event, ?> join) {
        return switch (type) {
            case INNER -> join.inner(Event::pair);
            case LEFT -> join.left(Event::pair);
            case RIGHT -> join.right(Event::pair);
            case FULL -> join.full(Event::pair);
            case SEMI -> join.semi();
            case ANTI -> join.anti();
        };
    }
}
