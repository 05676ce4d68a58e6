package dev.braid.benchmarks.feed;

/**
 * Inserts into four tables that share the order's id as their join key: on the left an order, and on the right its two
 * lines, its payment and its shipment. An event's id is its primary key.
 */
public final class FourTablesFeed extends Feed {
    private static final Part[] EACH_ORDER = {Part.ORDER, Part.LINE, Part.LINE, Part.PAYMENT, Part.SHIPMENT};
    private long rows;

    /** The table that an event belongs to. */
    public enum Part {
        ORDER,
        LINE,
        PAYMENT,
        SHIPMENT;

        public boolean holds(FeedRow event) {
            return this == (event.isLeft ? ORDER : EACH_ORDER[(int) (event.id % EACH_ORDER.length)]);
        }
    }

    public FourTablesFeed() {
        super(0);
    }

    /** An order a millisecond. */
    @Override
    public long elapsed() {
        return rows / EACH_ORDER.length;
    }

    @Override
    public FeedRow next() {
        boolean isOrder = rows % EACH_ORDER.length == 0;
        FeedRow event = event(isOrder, isOrder ? elapsed() : rows, elapsed(), START + elapsed());
        rows++;
        return event;
    }
}
