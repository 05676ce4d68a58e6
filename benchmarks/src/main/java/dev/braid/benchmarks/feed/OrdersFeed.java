package dev.braid.benchmarks.feed;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Orders with unique keys on the left, and on the right a payment for nine in ten, at any time in a window. */
public final class OrdersFeed extends Feed {
    private static final int ORDERS_PER_SECOND = 2_600;
    private static final double PAID = 0.9;
    private static final int DISORDER = 2_000;

    private final long window;

    /** Payments on their way, in a ring with a slot for each millisecond of arrival. */
    private final @Nullable Pending[] arriving;

    private long orders;
    private long elapsed;

    public OrdersFeed(Duration window) {
        super(DISORDER);
        this.window = window.toMillis();
        this.arriving = new Pending[Math.toIntExact(this.window + DISORDER + 1)];
    }

    @Override
    public long elapsed() {
        return elapsed;
    }

    @Override
    public FeedRow next() {
        Pending due = arriving[slot(elapsed)];
        FeedRow event;
        if (due == null) {
            event = placeOrder();
        } else {
            arriving[slot(elapsed)] = due.next();
            event = due.payment();
        }
        if (arriving[slot(elapsed)] == null) {
            // Every millisecond has an order, so this never skips a slot.
            elapsed = orders * 1_000 / ORDERS_PER_SECOND;
        }
        return event;
    }

    private FeedRow placeOrder() {
        long id = orders++;
        FeedRow order = event(true, id, id * SCATTER, START + elapsed - lag());
        if (random.nextDouble() < PAID) {
            FeedRow payment = event(false, id, order.joinKey, order.millis + random.nextLong(window + 1));
            int slot = slot(Math.max(elapsed, payment.millis - START + lag()));
            arriving[slot] = new Pending(payment, arriving[slot]);
        }
        return order;
    }

    private int slot(long arrival) {
        return (int) (arrival % arriving.length);
    }

    private record Pending(FeedRow payment, @Nullable Pending next) {}
}
