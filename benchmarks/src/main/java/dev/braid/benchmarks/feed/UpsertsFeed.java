package dev.braid.benchmarks.feed;

/**
 * Upserts to orders on the left and to customers on the right: each row once, then updates. An event's id is its
 * primary key, and its join key is the customer.
 */
public final class UpsertsFeed extends Feed {
    private static final int CUSTOMERS = 20_000;
    private static final int ORDERS = 200_000;
    private static final int ROWS_PER_MILLISECOND = 5;
    private static final double CUSTOMER_UPDATES = 0.1;
    private static final double ORDERS_THAT_MOVE = 0.1;

    private final int[] customerOf = random.ints(ORDERS, 0, CUSTOMERS).toArray();
    private long rows;

    public UpsertsFeed() {
        super(0);
    }

    @Override
    public long elapsed() {
        return rows / ROWS_PER_MILLISECOND;
    }

    @Override
    public FeedRow next() {
        FeedRow event = rows < CUSTOMERS + ORDERS ? load((int) rows) : update();
        rows++;
        return event;
    }

    private FeedRow load(int row) {
        return row < CUSTOMERS ? customer(row) : order(row - CUSTOMERS);
    }

    private FeedRow update() {
        if (random.nextDouble() < CUSTOMER_UPDATES) {
            return customer(random.nextInt(CUSTOMERS));
        }
        int order = random.nextInt(ORDERS);
        if (random.nextDouble() < ORDERS_THAT_MOVE) {
            customerOf[order] = random.nextInt(CUSTOMERS);
        }
        return order(order);
    }

    private FeedRow customer(int id) {
        return event(false, id, id, START + elapsed());
    }

    private FeedRow order(int id) {
        return event(true, id, customerOf[id], START + elapsed());
    }
}
