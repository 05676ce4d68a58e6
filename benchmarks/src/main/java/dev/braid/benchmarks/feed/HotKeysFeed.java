package dev.braid.benchmarks.feed;

import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;

/** A row on each side every millisecond, on few keys, far out of order. */
public final class HotKeysFeed extends Feed {
    private final ToLongFunction<SplittableRandom> keys;
    private long rows;

    /** On 1,000 Zipf keys. */
    public HotKeysFeed(Duration disorder) {
        super(disorder.toMillis());
        this.keys = new Zipf(1_000)::next;
    }

    /** On keys that are all equally likely. */
    public HotKeysFeed(Duration disorder, int evenKeys) {
        super(disorder.toMillis());
        this.keys = draws -> draws.nextInt(evenKeys);
    }

    @Override
    public long elapsed() {
        return rows / 2;
    }

    @Override
    public FeedRow next() {
        FeedRow event = event(rows % 2 == 0, rows, keys.applyAsLong(random), START + elapsed() - lag());
        rows++;
        return event;
    }
}
