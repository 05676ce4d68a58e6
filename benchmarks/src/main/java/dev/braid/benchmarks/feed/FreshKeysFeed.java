package dev.braid.benchmarks.feed;

import java.time.Duration;

/** Keys that never come back: each has a left row and, 50 ms later, a right one. Rows lag by up to half a second. */
public final class FreshKeysFeed extends Feed {
    public static final int KEYS_PER_SECOND = 2_000;
    public static final Duration DISORDER = Duration.ofMillis(500);

    /** An event as Flink serializes it: its fields, a null flag for each, and a header. */
    public static final int ROW_BYTES = 132;

    private static final int KEYS_BETWEEN_SIDES = KEYS_PER_SECOND / 20;

    private long rows;

    public FreshKeysFeed() {
        super(DISORDER.toMillis());
    }

    @Override
    public long elapsed() {
        return rows * 500 / KEYS_PER_SECOND;
    }

    @Override
    public FeedRow next() {
        boolean isLeft = rows % 2 == 0;
        long id = rows / 2 + (isLeft ? KEYS_BETWEEN_SIDES : 0);
        FeedRow event = event(isLeft, id, id * SCATTER, START + elapsed() - lag());
        rows++;
        return event;
    }
}
