package dev.braid.benchmarks.feed;

/** Numbered events at a steady rate, each with a random number for its join key. A view makes its rows of the two. */
public final class CountingFeed extends Feed {
    private static final int ROWS_PER_MILLISECOND = 10;

    private long rows;

    public CountingFeed() {
        super(0);
    }

    @Override
    public long elapsed() {
        return rows / ROWS_PER_MILLISECOND;
    }

    @Override
    public FeedRow next() {
        FeedRow event = event(true, rows, random.nextLong(), START + elapsed());
        rows++;
        return event;
    }
}
