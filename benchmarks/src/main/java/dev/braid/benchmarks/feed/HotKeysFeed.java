package dev.braid.benchmarks.feed;

/** A row on each side every millisecond, on 1,000 Zipf keys, up to 30 seconds out of order. */
public final class HotKeysFeed extends Feed {
    private final Zipf keys = new Zipf(1_000);
    private long rows;

    public HotKeysFeed() {
        super(30_000);
    }

    @Override
    public long elapsed() {
        return rows / 2;
    }

    @Override
    public Event next() {
        Event event = event(rows % 2 == 0, rows, keys.next(random), START + elapsed() - lag());
        rows++;
        return event;
    }
}
