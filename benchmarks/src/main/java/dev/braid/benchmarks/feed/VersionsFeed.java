package dev.braid.benchmarks.feed;

/** 5,000 facts a second on the left and 500 versions on the right, on 10,000 Zipf keys, up to 2 s out of order. */
public final class VersionsFeed extends Feed {
    private static final int ROWS_PER_SECOND = 5_500;
    private static final int ROWS_PER_VERSION = 11;

    private final Zipf keys = new Zipf(10_000);
    private long rows;

    public VersionsFeed() {
        super(2_000);
    }

    @Override
    public long elapsed() {
        return rows * 1_000 / ROWS_PER_SECOND;
    }

    @Override
    public FeedRow next() {
        FeedRow event = event(rows % ROWS_PER_VERSION != 0, rows, keys.next(random), START + elapsed() - lag());
        rows++;
        return event;
    }
}
